import { randomUUID } from 'node:crypto'
import { eq } from 'drizzle-orm'
import type { Failure } from '../../shared/contracts/receipts.ts'
import type { PackedFiles } from '../../shared/git/pack-files.ts'
import { addMessage } from '../chat/messages.ts'
import { replaceFiles } from '../checkpoints/advance-checkpoint.ts'
import { findCheckpoint } from '../checkpoints/restore-work.ts'
import { getPullRequest, listAuthors, updatePullRequest } from '../pull-requests/pull-requests.ts'
import { type ChildRow, type DispatchRow, followUps, type PullRequestRow } from '../schema/index.ts'
import type { Change } from '../store/change.ts'
import { getChildRow, getDispatchRow, getTask } from '../store/rows.ts'
import type { Db } from '../store/store.ts'
import { addHeirs } from './continue-children.ts'
import { addSuccessor } from './create-dispatch.ts'

export const listFollowedCauses = (db: Db, pullRequestId: string) =>
  db.select().from(followUps).where(eq(followUps.pullRequestId, pullRequestId))

/** Those that Oxfleet began by itself. What a person asks for by a comment or a retry does not count. */
export const countFollowUps = (followed: readonly { cause: string; dispatchId: string }[]): number =>
  new Set(followed.flatMap(({ cause, dispatchId }) => (cause.startsWith('command ') ? [] : dispatchId))).size

export interface FollowUp {
  /** What the conversation is told of it. */
  headline: string
  /** What the harness is told. */
  evidence: string
  /** Where the harness starts: at its work, or at a merge into that, which may have conflicts. */
  files: PackedFiles
  conflicts: string[] | undefined
  /** Commands that it has to pass besides its own. */
  validate?: readonly string[]
  mayAnswer?: boolean
}

/** Goes back to the work that began with `first`, in a dispatch of its own, with the conversation of `last`. */
export async function goBack(
  change: Change,
  { first, last }: Record<'first' | 'last', ChildRow>,
  base: Pick<DispatchRow, 'baseRef' | 'baseCommit'>,
  { headline, evidence, files, conflicts, validate = [], mayAnswer }: FollowUp,
): Promise<{ dispatchId: string; childId: string }> {
  const { tx } = change
  const old = await getDispatchRow(tx, last.dispatchId)
  const { conversationId } = old
  const messageId = await addMessage(change, conversationId, 'fleet', headline)
  const dispatch = await addSuccessor(change, old, 'follow-up', { messageId, followsUp: first.id, ...base })

  const original = await getTask(tx, first.id)
  const passed = [first, last].flatMap(
    ({ result }) => result?.validation.map(({ command }) => command) ?? original.validate,
  )
  // A harness with no conversation reads the evidence in its prompt, on every attempt.
  const task = {
    ...original,
    prompt: `${original.prompt}\n\n${evidence}`,
    dependsOn: [],
    needsBase: false,
    mayAnswer,
    tips: {},
    joins: undefined,
    checks: undefined,
    validate: [...new Set([...passed, ...validate])],
  }
  const feedback: Failure = { code: 'follow_up', message: evidence }
  const own = { position: 0, wave: 1, chain: 1, baseCommit: null, feedback }
  const [childId = ''] = (
    await addHeirs(change, dispatch, [{ from: last, task, manifest: null, own }])
  ).values()
  const { conversation = null, harness } = (await findCheckpoint(tx, last.id))?.manifest ?? {}
  await replaceFiles(
    change,
    { conversationId, dispatchId: dispatch.id, childId },
    {
      start: files.head,
      conflicts,
      conversation,
      harness,
      attemptId: randomUUID(),
      workedMs: 0,
      summary: null,
    },
    files,
  )
  return { dispatchId: dispatch.id, childId }
}

/** The same for a pull request. `causes` are true of `commit`, the tip of its branch. Gives the new child's id. */
export async function createFollowUp(
  change: Change,
  pull: PullRequestRow,
  { commit, causes, ...followUp }: FollowUp & { commit: string; causes: readonly string[] },
): Promise<string> {
  const { tx } = change
  const first = await getChildRow(tx, pull.childId)
  // One that only answered has published nothing, but has the latest conversation.
  const last =
    (await listAuthors(tx, pull.id)).findLast(({ child, publication }) =>
      publication ? publication.state === 'published' : child.state === 'completed',
    )?.child ?? first
  const base = { baseRef: pull.branch, baseCommit: commit }
  const { dispatchId, childId } = await goBack(change, { first, last }, base, followUp)
  await tx
    .insert(followUps)
    .values(causes.map((cause) => ({ pullRequestId: pull.id, commit, cause, dispatchId })))
  const { link } = await getPullRequest(tx, pull.id)
  await updatePullRequest(change, pull.id, {
    link: { followUps: [...(link?.followUps ?? []), dispatchId], notice: null },
  })
  return childId
}
