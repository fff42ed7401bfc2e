import { getBreak, updateBreak } from '../../../db/forges/breaks.ts'
import { CLAIMED_LABEL } from '../../../shared/forges/backlog.ts'
import { dropClaimRef, findClaimRef } from '../../../shared/git/claim-refs.ts'
import type { SyncJob } from '../../jobs/sync-job.ts'
import { commentOnce, reach } from '../remote/remote.ts'
import { release } from '../remote/words.ts'

/** Takes away the one claim that the operator saw. Should its holder be alive after all, it stops at its next look. */
export const breakClaim: SyncJob = {
  async work(run, id) {
    const { repository, issue, commit } = await getBreak(run.store.db, id)
    const { forge, mirror, url } = reach(run, repository)
    if ((await findClaimRef(mirror, url, issue)) === commit) {
      if (await forge.issues.find(issue)) {
        await commentOnce(forge, issue, `break ${commit}`, release('An operator broke its claim.'))
        await forge.issues.removeLabel(issue, CLAIMED_LABEL)
      }
      await dropClaimRef(mirror, url, issue, commit)
    }
    await run.change(null, (change) => updateBreak(change, id, { isDone: true, error: null }))
    return undefined
  },

  async onSetback(run, id, { error, retryAt }) {
    await run.change(null, (change) => updateBreak(change, id, { isDone: retryAt === null, error }))
    return undefined
  },
}
