import type { AlreadyDone } from '../contracts/delegation.ts'
import type { Task } from '../contracts/dispatch-request.ts'
import type { CheckpointManifest } from '../contracts/host-protocol.ts'
import type { State } from '../contracts/phases.ts'
import { isFinal } from '../contracts/phases.ts'
import type { ChildResult, Failure, Publication } from '../contracts/receipts.ts'
import type { DependencyKind } from '../planning/terms.ts'
import { firstModeOf } from '../planning/terms.ts'
import type { Child } from './events.ts'

/**
 * All that passes from earlier work to a resume, a retry, a follow-up or a proof. The rest starts afresh, such as attempts
 * and approvals. A child also takes over its checkpoint, the user's messages and the planner's decisions.
 */
export const INHERITED = {
  dispatch: [
    'conversationId',
    'messageId',
    'requestDigest',
    'snapshotDigest',
    'goalId',
    'followsUp',
    'repository',
    'forgeRepository',
    'baseRef',
    'baseCommit',
    'sandbox',
    'env',
    'defaults',
    'acceptance',
    'concurrency',
    'accountId',
    'rootId',
    'watchId',
    'hasOwnCeiling',
    'lands',
  ],
  child: [
    'position',
    'wave',
    'chain',
    'level',
    'issue',
    'baseCommit',
    'pullRequestId',
    'authors',
    'profile',
    'profileRequest',
    'model',
    'wire',
    'capAccountId',
  ],
} as const

interface Member {
  id: string
  taskId: string
  state: State
  result: ChildResult | null
}

export interface Ended {
  child: Member &
    Pick<Child, 'attemptId' | 'mode' | 'terms' | 'question' | 'pendingResult' | 'askedAboutChecks'> & {
      forPeers: boolean
      error: Failure | null
      feedback: Failure | null
      alreadyDone: AlreadyDone | null
      plan?: string | null
    }
  task: Pick<Task, 'parent' | 'joins' | 'isReview'>
  manifest: CheckpointManifest | null
  publication: Publication['state'] | null
}

type Intake = Pick<Member, 'taskId' | 'result'> & { kind: DependencyKind }

/** Names another task's work in a checkpoint's `tookIn`. An integrated task may be retried, and then has more to take in. */
export const intakeKey = ({ kind, taskId, result }: Intake): string =>
  kind === 'integrated' ? `${taskId}@${result?.commit}` : taskId

export function tookIn(manifest: CheckpointManifest | null | undefined): (intake: Intake) => boolean {
  const keys = new Set(manifest?.tookIn)
  return (intake) => keys.has(intake.taskId) || keys.has(intakeKey(intake))
}

/**
 * The children of a dispatch that go on: the one with `retriedId`, or else all that are unfinished, each with its sub-tasks.
 * Work that was accepted but could not be published is unfinished too, and needs no model to finish. `laterOf` gives the
 * continuations that a child has had, in order.
 */
export function chooseUnfinished<Row extends Ended>(
  rows: readonly Row[],
  edges: readonly (Member & { childId: string; kind: DependencyKind })[],
  laterOf: (childId: string) => readonly Member[],
  retriedId?: string,
) {
  // A retry that failed does not undo the work that completed before it.
  const current = edges.map((edge) => {
    const line = [edge, ...laterOf(edge.id)]
    return {
      ...edge,
      ...(line.findLast(({ state }) => state === 'completed' || !isFinal(state)) ?? line.at(-1)),
    }
  })
  const chosen = new Map<string, Row>()
  function hasMoreToMerge({ child, manifest }: Row): boolean {
    const isTakenIn = tookIn(manifest)
    return current.some(
      (edge) =>
        edge.childId === child.id &&
        (edge.state === 'completed' ? !isTakenIn(edge) : !isFinal(edge.state) || chosen.has(edge.taskId)),
    )
  }
  function isUnfinished(row: Row): boolean {
    const { child, task, publication } = row
    // Work that goes on is reviewed anew.
    if (task.isReview || !isFinal(child.state) || laterOf(child.id).length > 0) return false
    const isDone =
      (child.state === 'completed' && publication !== 'failed') || child.error?.code === 'nothing_to_merge'
    return !isDone || (task.joins?.kind === 'integrated' && hasMoreToMerge(row))
  }
  // A parent comes before its sub-tasks, and an integration after the tasks that it merges.
  for (const row of rows) {
    const { child, task } = row
    const parent = task.parent === undefined ? undefined : chosen.get(task.parent)
    const isWanted =
      task.parent === undefined ? !retriedId : parent && !parent.manifest?.tookIn?.includes(child.taskId)
    if (child.id === retriedId || (isWanted && isUnfinished(row))) chosen.set(child.taskId, row)
  }

  const ids = new Set([...chosen.values()].map(({ child }) => child.id))
  const needed = current.filter(({ childId }) => ids.has(childId))
  const others = needed.filter(({ taskId }) => !chosen.has(taskId))
  return {
    unfinished: [...chosen.values()],
    /** By task id, the children that they wait for and that stay where they are. */
    known: new Map(others.map(({ taskId, id }) => [taskId, id])),
    /** A task that one of them starts from, and that will never complete. */
    lacking: others.find(({ kind, state }) => kind === 'start' && isFinal(state) && state !== 'completed')
      ?.taskId,
    delegated: needed.filter(({ kind }) => kind === 'delegated'),
  }
}

/** Where the continuation of a child picks up. `guidance` is the user's message to a retry. */
export function pickUp({ child, manifest }: Ended, guidance?: Failure) {
  const mode = firstModeOf(child.terms)
  const afresh = {
    mode,
    feedback: null,
    question: null,
    alreadyDone: null,
    plan: null,
    askedAboutChecks: false,
  }
  if (mode === 'validate') return afresh
  if (guidance) return { ...afresh, feedback: guidance }

  // Feedback is about the work in a checkpoint, and is not repeated once an attempt has been told it.
  const untold = manifest?.attemptId === child.attemptId ? null : child.feedback
  const hasFailed = child.state === 'failed' && child.error?.code !== 'nothing_to_merge'
  const feedback = manifest && (hasFailed ? child.error : untold)
  const isFinished = child.mode === 'validate' || child.pendingResult !== null || child.state === 'completed'
  return {
    mode: child.forPeers && isFinished && !feedback ? ('validate' as const) : mode,
    feedback,
    question: child.question,
    alreadyDone: child.alreadyDone,
    plan: child.plan ?? null,
    askedAboutChecks: child.askedAboutChecks,
  }
}
