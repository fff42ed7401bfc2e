import {
  countFollowUps,
  createFollowUp,
  goBack,
  listFollowedCauses,
} from '../../../db/dispatches/follow-ups.ts'
import { findLanding, type LandingPatch, updateLanding } from '../../../db/landings/landings.ts'
import { isWorkedOn } from '../../../db/pull-requests/pull-requests.ts'
import type { QueueRow } from '../../../db/schema/index.ts'
import { getChildRow } from '../../../db/store/rows.ts'
import { pullRequestRules } from '../../../shared/config/repositories.ts'
import { hasCode, messageOf } from '../../../shared/errors/errors.ts'
import { describeLanded, takeInTarget } from '../../../shared/git/apply-work.ts'
import { packFiles } from '../../../shared/git/pack-files.ts'
import { describeConflicts } from '../../../shared/lifecycle/feedback.ts'
import { clip, count, fence, oneLine } from '../../../shared/text/text.ts'
import type { Run } from '../../jobs/sync-job.ts'
import type { Entry } from './target.ts'

export interface Clash {
  entry: Entry
  head: string
  tip: string
  /** For work that merges cleanly, how it then fails, and the command that does. */
  failure?: { message: string; command: string | undefined }
}

/** Work that has been pruned fails by itself, and holds up no other. */
export function failIfExpired(error: unknown): LandingPatch {
  if (!hasCode(error, 'work_expired')) throw error
  return { state: 'failed', reason: messageOf(error) }
}

/** Sends work back to its author's conversation, with the target merged in. Gives what its landing has become. */
export async function sendBack(
  run: Run,
  queue: QueueRow,
  { entry, head, tip, failure }: Clash,
): Promise<LandingPatch> {
  const { db } = run.store
  const { id, pull, work, version } = entry
  const { branch, repository } = queue
  const mirror = run.mirrors.of(repository)
  const { commit, conflicts } = await takeInTarget(mirror, tip, { head, replaced: work.replaced })
  const cause = failure
    ? `Merged with ${branch}, it fails: ${clip(failure.message, 1000)}`
    : `It conflicts with ${branch} in ${clip(conflicts.join(', '), 300)}.`

  const followed = pull ? await listFollowedCauses(db, pull.id) : []
  const made = pull ? countFollowUps(followed) : entry.repairs
  const marked = `${failure ? 'break' : 'conflict'} ${tip} ${entry.repairs}`
  if (made >= pullRequestRules(run.config, repository).maxFollowUps) {
    const reason = `${cause}\nIt has had ${count(made, 'follow-up')}, the most that pullRequests.maxFollowUps allows.`
    return { state: 'failed', reason, conflicts }
  }

  const evidence = [
    `## Landing\n\nYour work is about to land on ${branch}, which has moved on. It has been merged into your files.`,
    failure
      ? `Each passes alone, but together they fail. Make them work together, and keep what both meant.\n\n${fence(failure.message)}`
      : describeConflicts(conflicts),
    await describeLanded(mirror, head, tip, conflicts),
  ].join('\n\n')
  const followUp = {
    headline: `"${clip(oneLine(entry.taskId), 100)}" goes back to its author. ${oneLine(cause)}`,
    evidence,
    // A pull request's branch is where its follow-up is published. Any other may have been deleted.
    files: await packFiles(mirror, pull ? head : tip, commit),
    conflicts: failure ? undefined : conflicts,
    validate: failure?.command ? [failure.command] : [],
  }
  const patch = {
    state: 'repairing',
    reason: cause,
    conflicts,
    repairs: entry.repairs + 1,
    waitsOn: null,
  } as const
  return run.change(entry, async (change) => {
    if ((await findLanding(change.tx, id))?.version !== version) return patch
    if (pull && (await isWorkedOn(change.tx, pull.id)))
      return { state: 'waiting', reason: 'Its pull request is being worked on.' }
    const [first, last] = [await getChildRow(change.tx, id), await getChildRow(change.tx, work.childId)]
    const repairId = pull
      ? await createFollowUp(change, pull, { ...followUp, commit: head, causes: [marked] })
      : (await goBack(change, { first, last }, { baseRef: branch, baseCommit: tip }, followUp)).childId
    await updateLanding(change, id, { ...patch, repairId }, version)
    return { ...patch, repairId }
  })
}
