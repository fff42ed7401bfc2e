import { createReadStream, existsSync } from 'node:fs'
import { join } from 'node:path'
import { LRUCache } from 'lru-cache'
import { fetch } from 'undici'
import { z } from 'zod'
import { getSource, restoreBase } from '../../db/checkpoints/restore-work.ts'
import { locate, overHttp } from '../../shared/config/repositories.ts'
import type { Extras, LfsFile } from '../../shared/contracts/host-protocol.ts'
import { messageOf } from '../../shared/errors/errors.ts'
import { listLfsFiles, usesLfs } from '../../shared/git/lfs.ts'
import type { Mirror } from '../../shared/git/mirror.ts'
import { GIT_TIMEOUT_MS } from '../../shared/git/run-git.ts'
import { openProxyAgent } from '../../shared/http/proxy-agent.ts'
import { oneLine } from '../../shared/text/text.ts'
import type { ApiContext } from '../http/context.ts'
import { fetchSubmodules } from './submodules.ts'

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
  { config, forges, mirrors }: ApiContext,
  repository: string,
  { oid, size }: LfsFile,
): AsyncIterable<Uint8Array> {
  const address = overHttp(config, mirrors.vault.open(repository))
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
    ? await forges.basicAuthorization(forge)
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

/** A host takes an object in one piece. */
const MAX_LFS_BYTES = 2 ** 30
const PROBLEMS_NAMED = 10
/** What could not be fetched is tried again after this long. */
const RETRY_MS = 60_000

/** Gives the mirror of a child's repository, once it has the base commit's submodules and Git LFS objects too. */
export function openExtras(
  api: ApiContext,
): (childId: string) => Promise<{ mirror: Mirror; extras: Extras }> {
  const { store, config, mirrors } = api
  const known = new LRUCache<string, Promise<Extras>>({ max: 100 })

  async function gather(
    mirror: Mirror,
    { repository, baseCommit, trustedCommit }: Awaited<ReturnType<typeof getSource>>,
  ): Promise<Extras> {
    const parent = { url: repository, commit: baseCommit, declaredAt: trustedCommit }
    const [{ submodules, problems }, hasLfs, tags] = await Promise.all([
      fetchSubmodules(mirror, parent, (url) => overHttp(config, url)),
      usesLfs(mirror, baseCommit),
      mirror.syncTags(repository),
    ])
    const lfs: Extras['lfs'] = hasLfs ? [] : null
    for (const file of hasLfs ? await listLfsFiles(mirror, baseCommit) : []) {
      try {
        if (file.size > MAX_LFS_BYTES) throw new Error('it is over 1 GiB')
        await mirror.keepLfs(file.oid, async () => downloadLfs(api, repository, file))
        lfs?.push(file)
      } catch (error) {
        problems.push(`The Git LFS file ${file.path} could not be fetched: ${oneLine(messageOf(error))}`)
      }
    }
    return { submodules, lfs, tags, problems: problems.slice(0, PROBLEMS_NAMED) }
  }

  return async (childId) => {
    const [source, mirror] = await Promise.all([
      getSource(store.db, childId),
      restoreBase(store.db, mirrors, childId),
    ])
    const key = `${source.dispatchId} ${source.baseCommit}`
    let gathering = known.get(key)
    if (!gathering) {
      const begun = gather(mirror, source)
      begun.then(
        ({ problems }) => problems.length > 0 && known.set(key, begun, { ttl: RETRY_MS }),
        () => known.delete(key),
      )
      known.set(key, begun)
      gathering = begun
    }
    return { mirror, extras: await gathering }
  }
}
