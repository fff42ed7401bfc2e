import { LRUCache } from 'lru-cache'
import { getSource, restoreBase } from '../../db/checkpoints/restore-work.ts'
import { overHttp } from '../../shared/config/repositories.ts'
import type { Extras } from '../../shared/contracts/host-protocol.ts'
import { messageOf } from '../../shared/errors/errors.ts'
import { listLfsFiles, usesLfs } from '../../shared/git/lfs.ts'
import type { Mirror } from '../../shared/git/mirror.ts'
import { oneLine } from '../../shared/text/text.ts'
import type { ApiContext } from '../http/context.ts'
import { downloadLfs } from './download-lfs.ts'
import { fetchSubmodules } from './submodules.ts'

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
