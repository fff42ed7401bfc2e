import { and, eq, gt, type SQL, sql } from 'drizzle-orm'
import type { Task } from '../../shared/contracts/dispatch-request.ts'
import type { Page, PageRequest } from '../../shared/contracts/http.ts'
import type { ChildReceipt } from '../../shared/contracts/receipts.ts'
import { notFound } from '../../shared/errors.ts'
import type { DispatchDefaults } from '../../shared/plan.ts'
import { compile, ID } from '../compile.ts'
import { readModels } from '../ledger/list-requests.ts'
import { readUsage } from '../ledger/read-usage.ts'
import { toPage } from '../page.ts'
import {
  type ChildRow,
  checkpoints,
  children,
  computers,
  dependencies,
  dispatches,
  leases,
  publications,
  type StoredTask,
  tasks,
} from '../schema/index.ts'
import { type Db, only } from '../store.ts'
import { readHistories } from './decisions.ts'

const selectChild = compile((db) => db.select().from(children).where(eq(children.id, ID)))

export async function getChildRow(db: Db, id: string): Promise<ChildRow> {
  const [row] = await selectChild(db, id)
  if (!row) throw notFound('child', id)
  return row
}

export async function getTask(db: Db, childId: string): Promise<Task> {
  const { task, defaults } = only(
    await db
      .select({ task: tasks.task, defaults: dispatches.defaults })
      .from(tasks)
      .innerJoin(children, eq(children.id, tasks.childId))
      .innerJoin(dispatches, eq(dispatches.id, children.dispatchId))
      .where(eq(tasks.childId, childId)),
  )
  return withDefaults(task, defaults)
}

export const withDefaults = (task: StoredTask, { setup, validate }: DispatchDefaults): Task => ({
  setup,
  validate,
  ...task,
})

export async function getChild(db: Db, id: string): Promise<ChildReceipt> {
  const [receipt] = (await readChildren(db, eq(children.id, id), { limit: 1 })).items
  if (!receipt) throw notFound('child', id)
  return receipt
}

/** In the order of their tasks. */
export function listChildren(db: Db, dispatchId: string, page: PageRequest): Promise<Page<ChildReceipt>> {
  return readChildren(
    db,
    and(eq(children.dispatchId, dispatchId), gt(children.position, page.cursor ?? -1)),
    page,
  )
}

async function readChildren(db: Db, where: SQL | undefined, page: PageRequest): Promise<Page<ChildReceipt>> {
  const rows = await db
    .select({
      child: children,
      messageId: dispatches.messageId,
      sandbox: dispatches.sandbox,
      generation: computers.generation,
      peer: leases.peer,
      expiresAt: leases.expiresAt,
      continuedBy: sql<string | null>`(select c.id from ${children} c where c.continues = ${children.id})`,
      head: { digest: checkpoints.digest, at: checkpoints.createdAt },
      publication: {
        state: publications.state,
        pullRequest: publications.pullRequest,
        error: publications.error,
      },
      dependsOn: sql<string[]>`array(select c.task_id from ${dependencies} d
        join ${children} c on c.id = d.depends_on_id where d.child_id = ${children.id} and d.kind <> 'delegated' order by c.position)`,
    })
    .from(children)
    .innerJoin(dispatches, eq(dispatches.id, children.dispatchId))
    .leftJoin(computers, eq(computers.childId, children.id))
    .leftJoin(leases, and(eq(leases.id, children.leaseId), eq(leases.state, 'granted')))
    .leftJoin(checkpoints, eq(checkpoints.childId, children.id))
    .leftJoin(publications, eq(publications.childId, children.id))
    .where(where)
    .orderBy(children.position)
    .limit(page.limit + 1)
  const ids = rows.map(({ child }) => child.id)
  const [usageOf, historyOf, modelsOf] = await Promise.all([
    readUsage(db, 'childId', ids),
    readHistories(db, ids),
    readModels(db, ids),
  ])
  return toPage(
    rows,
    page,
    ({ child }) => child.position,
    ({ child, head, peer, expiresAt, ...joined }) => ({
      id: child.id,
      dispatchId: child.dispatchId,
      taskId: child.taskId,
      conversationId: child.conversationId,
      messageId: joined.messageId,
      state: child.state,
      attempt: child.attempt,
      generation: joined.generation ?? 0,
      profile: child.profile,
      title: child.title,
      dependsOn: joined.dependsOn,
      wave: child.wave,
      parentId: child.parentId,
      ...historyOf(child.id),
      evidence: historyOf(child.id).attempts.at(-1)?.evidence ?? null,
      continuedBy: joined.continuedBy,
      heldBy: peer && expiresAt ? { peer, expiresAt: expiresAt.toISOString() } : null,
      approvedAt: child.approvedAt?.toISOString() ?? null,
      models: modelsOf(child.id),
      sandbox: joined.sandbox,
      refusedHosts: child.refusedHosts,
      issue: child.issue,
      blockedBy: child.blockedBy,
      checkpoint: head && { digest: head.digest, at: head.at.toISOString() },
      result: child.result,
      publication: joined.publication,
      error: child.error,
      usage: usageOf(child.id),
      createdAt: child.createdAt.toISOString(),
      startedAt: child.startedAt?.toISOString() ?? null,
      finishedAt: child.finishedAt?.toISOString() ?? null,
    }),
  )
}
