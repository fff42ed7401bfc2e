import { randomUUID } from 'node:crypto'
import { eq } from 'drizzle-orm'
import type { Failure } from '../../shared/contracts/receipts.ts'
import type { PackedFiles } from '../../shared/git/pack-files.ts'
import { addMessage } from '../chat/messages.ts'
import { replaceFiles } from '../checkpoints/advance-checkpoint.ts'
import { findCheckpoint } from '../checkpoints/restore-work.ts'
import { listAuthors, updatePullRequest } from '../pull-requests/pull-requests.ts'
import { followUps, type PullRequestRow } from '../schema/index.ts'
import type { Change } from '../store/change.ts'
import { getChildRow, getDispatchRow, getTask } from '../store/rows.ts'
import type { Db } from '../store/store.ts'
import { addHeirs } from './continue-children.ts'
import { addSuccessor } from './create-dispatch.ts'

export const listFollowedCauses = (db: Db, pullRequestId: string) =>
  db.select().from(followUps).where(eq(followUps.pullRequestId, pullRequestId))

export interface FollowUp {
  /** The tip of the branch, of which the causes are true. */
  commit: string
  causes: readonly string[]
  /** What the conversation is told of it. */
  headline: string
  /** What the harness is told. */
  evidence: string
  /** Where the harness starts: at the tip, or at a merge into it that has conflicts. */
  files: PackedFiles
  conflicts: string[] | undefined
}

/** Goes back to a pull request in a dispatch of its own, with the conversation of the last work that went to it. */
export async function createFollowUp(
  change: Change,
  pull: PullRequestRow,
  followUp: FollowUp,
): Promise<void> {
  const { tx } = change
  const { commit, causes, evidence, files, conflicts } = followUp
  const first = await getChildRow(tx, pull.childId)
  const published = (await listAuthors(tx, pull.id)).filter(
    ({ publication }) => publication?.state === 'published',
  )
  const last = published.at(-1)?.child ?? first
  const old = await getDispatchRow(tx, last.dispatchId)
  const { conversationId } = old

  const dispatch = await addSuccessor(change, old, 'follow-up', {
    messageId: await addMessage(change, conversationId, 'fleet', followUp.headline),
    followsUp: first.id,
    baseRef: pull.branch,
    baseCommit: commit,
  })
  const { id } = dispatch
  await tx
    .insert(followUps)
    .values(causes.map((cause) => ({ pullRequestId: pull.id, commit, cause, dispatchId: id })))

  const original = await getTask(tx, first.id)
  // A harness with no conversation reads the evidence in its prompt, on every attempt.
  const task = {
    ...original,
    prompt: `${original.prompt}\n\n${evidence}`,
    dependsOn: [],
    needsBase: false,
    tips: {},
    joins: undefined,
    checks: undefined,
    validate: first.result?.validation.map(({ command }) => command) ?? original.validate,
  }
  const feedback: Failure = { code: 'follow_up', message: evidence }
  const own = { position: 0, wave: 1, chain: 1, baseCommit: null, feedback }
  const [childId = ''] = (
    await addHeirs(change, dispatch, [{ from: last, task, manifest: null, own }])
  ).values()
  await replaceFiles(
    change,
    { conversationId, dispatchId: id, childId },
    {
      start: files.head,
      conflicts,
      conversation: (await findCheckpoint(tx, last.id))?.conversation ?? null,
      attemptId: randomUUID(),
      workedMs: 0,
      summary: null,
    },
    files,
  )
  await updatePullRequest(change, pull.id, {
    link: { followUps: [...(pull.link?.followUps ?? []), id], notice: null },
  })
}
