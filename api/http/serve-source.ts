import { promisify } from 'node:util'
import { gunzip } from 'node:zlib'
import type { Context } from 'hono'
import { MAX_BLOB_BYTES } from '../../shared/contracts/host-protocol.ts'
import type { Mirror } from '../../shared/git/mirror.ts'
import { readBody } from '../../shared/read-body.ts'
import type { ApiEnv, App } from '../api-context.ts'
import { route } from './route.ts'
import { streamGit } from './stream-git.ts'

/** Serves a lease's repository at `path`/source.git. `sourceOf` checks the caller. */
export function serveSource(
  app: App,
  path: `/${string}`,
  sourceOf: (c: Context<ApiEnv>, id: string) => Promise<Mirror>,
): void {
  const advertisement = 'application/x-git-upload-pack-advertisement'
  route(
    app,
    `GET ${path}/source.git/info/refs`,
    { summary: "The lease's repository, read-only, over git's protocol 2", returns: advertisement },
    async ({ c, id }) => {
      const mirror = await sourceOf(c, id)
      return streamGit(
        mirror,
        ['upload-pack', '--stateless-rpc', '--advertise-refs', mirror.path],
        advertisement,
      )
    },
  )

  const pack = 'application/x-git-upload-pack-result'
  route(
    app,
    `POST ${path}/source.git/git-upload-pack`,
    { summary: 'A git fetch', returns: pack },
    async ({ c, id }) => {
      const mirror = await sourceOf(c, id)
      const sent = await readBody(c.env.incoming)
      const isZipped = c.req.header('content-encoding') === 'gzip'
      const wants = isZipped ? await promisify(gunzip)(sent, { maxOutputLength: MAX_BLOB_BYTES }) : sent
      return streamGit(mirror, ['upload-pack', '--stateless-rpc', mirror.path], pack, wants)
    },
  )
}
