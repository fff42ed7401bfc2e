import { and, eq, max } from 'drizzle-orm'
import { findBreach } from '../../shared/admission/gates.ts'
import { termsOf } from '../../shared/admission/terms.ts'
import type { Config } from '../../shared/config/schema.ts'
import type { SubTask } from '../../shared/contracts/delegation.ts'
import { MAX_TASKS } from '../../shared/contracts/dispatch-request.ts'
import { OPEN_POLICY } from '../../shared/contracts/policy.ts'
import { digestOfJson } from '../../shared/digest.ts'
import { OxfleetError } from '../../shared/errors.ts'
import { planSubTasks } from '../../shared/planning/delegation.ts'
import { graphOf } from '../../shared/planning/order.ts'
import { rankTasks, takeId } from '../../shared/task-graph.ts'
import { count } from '../../shared/text.ts'
import type { Change } from '../change.ts'
import { getGoal } from '../goals/goals.ts'
import { insertMany } from '../insert-many.ts'
import { whileCurrent } from '../leases/leases.ts'
import {
  type ChildRow,
  children,
  type DependencyKind,
  dependencies,
  type LeaseRow,
  leases,
} from '../schema/index.ts'
import { type Db, only, type Store } from '../store.ts'
import { addChildren } from './add-children.ts'
import { addDecisions } from './decisions.ts'
import { getTask } from './read-children.ts'
import { getDispatchRow } from './read-dispatches.ts'

async function listAwaitedIds(db: Db, childId: string, kind?: DependencyKind): Promise<string[]> {
  const rows = await db
    .select({ taskId: children.taskId })
    .from(dependencies)
    .innerJoin(children, eq(children.id, dependencies.dependsOnId))
    .where(and(eq(dependencies.childId, childId), kind && eq(dependencies.kind, kind)))
  return rows.map(({ taskId }) => taskId)
}

/** Notes a call of `delegate` on its lease. The same call again, as after a lost answer, adds nothing. */
export function noteDelegation(store: Store, caller: LeaseRow, requests: readonly SubTask[], config: Config) {
  return whileCurrent(store, caller, async ({ tx }, lease) => {
    const [calls, digest] = [lease.delegations ?? [], digestOfJson(requests)]
    if (calls.some((call) => call.digest === digest)) return
    const { goalId } = await getDispatchRow(tx, lease.dispatchId)
    const policy = goalId ? (await getGoal(tx, goalId)).policy : OPEN_POLICY
    if (!policy.spawning) {
      throw new OxfleetError('paused', "The goal's policy has spawning off. Do this work yourself.")
    }
    if ((await tx.$count(children, eq(children.dispatchId, lease.dispatchId))) >= 2 * MAX_TASKS) {
      throw new OxfleetError(
        'too_many_tasks',
        'The dispatch has as many tasks as it may. Do this work yourself.',
      )
    }
    const made = await listAwaitedIds(tx, lease.childId, 'delegated')
    const earlier = await tx
      .select({ calls: leases.delegations })
      .from(leases)
      .where(and(eq(leases.childId, lease.childId), eq(leases.attemptId, lease.attemptId)))
    if (
      earlier.some(({ calls }) =>
        calls?.some((call) => call.digest === digest && call.tasks.every(({ id }) => made.includes(id))),
      )
    ) {
      throw new OxfleetError(
        'already_delegated',
        'These very tasks have ended already. Their results are in your brief and your files.',
      )
    }
    const siblings = [...made, ...calls.flatMap(({ tasks }) => tasks.map(({ id }) => id))]
    const tasks = planSubTasks(await getTask(tx, lease.childId), requests, siblings, config)
    const [breach] = tasks.flatMap((task) => findBreach(termsOf(task), policy) ?? [])
    if (breach) throw new OxfleetError(breach.code, breach.message)
    await tx
      .update(leases)
      .set({ delegations: [...calls, { digest, tasks }] })
      .where(eq(leases.id, lease.id))
  })
}

/** Makes children of a lease's delegations, for which their parent then waits. They share `deadlineMs` of its time. */
export async function addSubChildren(
  change: Change,
  parent: ChildRow,
  lease: LeaseRow,
  deadlineMs: number,
): Promise<void> {
  const { tx } = change
  const { dispatchId, conversationId, baseCommit } = parent
  const planned = (lease.delegations ?? []).flatMap(({ tasks }) => tasks)
  const others = await tx
    .select({ taskId: children.taskId })
    .from(children)
    .where(eq(children.dispatchId, dispatchId))
  const { last } = only(
    await tx
      .select({ last: max(children.position) })
      .from(children)
      .where(eq(children.dispatchId, dispatchId)),
  )
  // One of the user's own tasks, or a part that an earlier dispatch merged, may have the id that a sub-task was meant to get.
  const taken = new Set([...others.map(({ taskId }) => taskId), ...(await listAwaitedIds(tx, parent.id))])
  const renamed = new Map(planned.map(({ id }) => [id, takeId(id, taken)]))
  const rename = (id: string) => renamed.get(id) ?? id
  const tasks = planned.map((task) => ({
    ...task,
    id: rename(task.id),
    dependsOn: task.dependsOn.map(rename),
    deadlineMs,
  }))

  const ranks = rankTasks(graphOf(tasks))
  const added = tasks.map((task, index) => ({
    task,
    baseCommit,
    capAccountId: parent.capAccountId,
    position: (last ?? 0) + 1 + index,
    level: parent.level + 1,
    wave: parent.wave - 1 + (ranks.get(task.id)?.wave ?? 1),
    chain: parent.chain + (ranks.get(task.id)?.chain ?? 1),
  }))
  const ids = await addChildren(
    change,
    { id: dispatchId, conversationId },
    added,
    new Map([[parent.taskId, parent.id]]),
  )
  await insertMany(
    tx,
    dependencies,
    [...ids.values()].map((dependsOnId) => ({ childId: parent.id, dependsOnId, kind: 'delegated' as const })),
  )
  const reason = `Its harness delegated ${count(tasks.length, 'task')}, and gave up its lease until they have ended.`
  await addDecisions(change, [{ childId: parent.id, rule: 'delegation', reason }])
}
