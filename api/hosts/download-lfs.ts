import { createReadStream, existsSync } from 'node:fs'
import { join } from 'node:path'
import { fetch } from 'undici'
import { z } from 'zod'
import { locate, overHttp } from '../../shared/config/repositories.ts'
import type { LfsFile } from '../../shared/contracts/host-protocol.ts'
import { GIT_TIMEOUT_MS } from '../../shared/git/run-git.ts'
import { openProxyAgent } from '../../shared/http/proxy-agent.ts'
import type { ApiContext } from '../http/context.ts'

const TYPE = 'application/vnd.git-lfs+json'

const batch = z.object({
  objects: z.array(
    z.object({
      error: z.object({ message: z.string() }).nullish(),
      actions: z
        .object({ download: z.object({ href: z.url(), header: z.record(z.string(), z.string()).nullish() }) })
        .nullish(),
    }),
  ),
})

/** One object's content: from a local repository's own store, or by the batch API beside a remote one. */
export async function* downloadLfs(
  { config, forges }: ApiContext,
  repository: string,
  { oid, size }: LfsFile,
): AsyncIterable<Uint8Array> {
  const address = overHttp(config, repository)
  if (!/^https?:/.test(address)) {
    const folders = ['.git', '.'].map((name) =>
      join(address.replace(/^file:\/\//, ''), name, 'lfs/objects', oid.slice(0, 2), oid.slice(2, 4), oid),
    )
    const path = folders.find((path) => existsSync(path))
    if (!path) throw new Error('it is not in a local store, and the repository has no HTTP address')
    return yield* createReadStream(path)
  }
  const { origin, pathname, username, password } = new URL(address)
  const forge = locate(config, repository)?.forge
  const authorization = forge
    ? forges.basicAuthorization(forge)
    : username && `Basic ${btoa(decodeURIComponent(`${username}:${password}`))}`
  const dispatcher = openProxyAgent()
  const common = { dispatcher, signal: AbortSignal.timeout(GIT_TIMEOUT_MS) }
  try {
    const answer = await fetch(
      `${origin}${pathname.replace(/(\.git)?\/*$/, '.git')}/info/lfs/objects/batch`,
      {
        ...common,
        method: 'POST',
        headers: { accept: TYPE, 'content-type': TYPE, ...(authorization && { authorization }) },
        body: JSON.stringify({ operation: 'download', transfers: ['basic'], objects: [{ oid, size }] }),
      },
    )
    if (!answer.ok) throw new Error(`the LFS server answered ${answer.status}`)
    const [object] = batch.parse(await answer.json()).objects
    if (!object?.actions) throw new Error(object?.error?.message ?? 'the LFS server does not offer it')
    const { href, header } = object.actions.download
    const content = await fetch(href, { ...common, headers: header ?? {} })
    if (!content.ok || !content.body) throw new Error(`its download was answered with ${content.status}`)
    yield* content.body
  } finally {
    await dispatcher.destroy()
  }
}
