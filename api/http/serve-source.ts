import { spawn } from 'node:child_process'
import { PassThrough } from 'node:stream'
import { promisify } from 'node:util'
import { gunzip } from 'node:zlib'
import type { Context } from 'hono'
import { MAX_BLOB_BYTES } from '../../shared/contracts/host-protocol.ts'
import type { Mirror } from '../../shared/git/mirror.ts'
import { gitEnv } from '../../shared/git/run-git.ts'
import { readBody } from '../../shared/http/server.ts'
import type { ApiEnv, App } from './context.ts'
import { route } from './route.ts'
import { sendStream } from './send-stream.ts'

/** Answers with a git command's output, which may be far too large to hold. A failure breaks the response off. */
export function streamGit(mirror: Mirror, args: string[], type: string, input?: Uint8Array): Response {
  const git = spawn('git', ['--git-dir', mirror.path, ...args], {
    env: gitEnv({ GIT_PROTOCOL: 'version=2' }),
    stdio: ['pipe', 'pipe', 'ignore'],
  })
  const body = new PassThrough().on('close', () => git.kill())
  git.on('error', (error) => body.destroy(error))
  git.on('close', (code) => (code === 0 ? body.end() : body.destroy(new Error(`git ${args[0]} failed`))))
  git.stdout.pipe(body, { end: false })
  git.stdin.on('error', () => {}).end(input)
  return sendStream(body, { 'content-type': type, 'cache-control': 'no-cache' })
}

/** Serves a lease's repository at `path`/source.git. `sourceOf` checks the caller. */
export function serveSource(
  app: App,
  path: `/${string}`,
  sourceOf: (c: Context<ApiEnv>, id: string) => Promise<Mirror>,
): void {
  const advertisement = 'application/x-git-upload-pack-advertisement'
  route(app, `GET ${path}/source.git/info/refs`, {
    summary: "The lease's repository, read-only, over git's protocol 2",
    returns: advertisement,
    handle: async ({ c, id }) => {
      const mirror = await sourceOf(c, id)
      const args = ['upload-pack', '--stateless-rpc', '--advertise-refs', mirror.path]
      return streamGit(mirror, args, advertisement)
    },
  })

  const pack = 'application/x-git-upload-pack-result'
  route(app, `POST ${path}/source.git/git-upload-pack`, {
    summary: 'A git fetch',
    returns: pack,
    handle: async ({ c, id }) => {
      const mirror = await sourceOf(c, id)
      const sent = await readBody(c.env.incoming)
      const isZipped = c.req.header('content-encoding') === 'gzip'
      const wants = isZipped ? await promisify(gunzip)(sent, { maxOutputLength: MAX_BLOB_BYTES }) : sent
      return streamGit(mirror, ['upload-pack', '--stateless-rpc', mirror.path], pack, wants)
    },
  })
}
