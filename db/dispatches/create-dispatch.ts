import { randomUUID } from 'node:crypto'
import { eq, sql } from 'drizzle-orm'
import type { Snapshot } from '../../shared/contracts/chat.ts'
import type { DispatchRequest } from '../../shared/contracts/dispatch-request.ts'
import type { DispatchReceipt, OriginKind } from '../../shared/contracts/receipts.ts'
import { invalidFields, OxfleetError } from '../../shared/errors/errors.ts'
import type { Base } from '../../shared/git/resolve-base.ts'
import { INHERITED } from '../../shared/lifecycle/continuation.ts'
import { nameBacklog } from '../../shared/lifecycle/summarize.ts'
import { graphOf } from '../../shared/planning/order.ts'
import { type Plan, titleOf } from '../../shared/planning/plan.ts'
import { rankTasks } from '../../shared/planning/task-graph.ts'
import { count, hideUrlCredentials } from '../../shared/text/text.ts'
import { toNanos, toUsd } from '../../shared/units/money.ts'
import { createConversation } from '../chat/conversations.ts'
import { addMessage, readTranscript } from '../chat/messages.ts'
import { putBlob } from '../checkpoints/blobs.ts'
import { openBacklog } from '../forges/backlogs.ts'
import { openWatchDay } from '../forges/watches.ts'
import { addChildren, addDecisions } from '../lifecycle/add-children.ts'
import { noteAct } from '../receipts/acts.ts'
import { getDispatch } from '../receipts/read-dispatches.ts'
import { budgetAccounts, conversations, type DispatchRow, dispatches, messages } from '../schema/index.ts'
import { type Change, change, takeTurn } from '../store/change.ts'
import { only, pick } from '../store/sql.ts'
import type { Db, Store } from '../store/store.ts'

export interface Idempotency {
  idempotencyKey: string
  requestDigest: string
}

export interface Made {
  receipt: DispatchReceipt
  isNew: boolean
}

/** The dispatch that this key already made. Throws when the key was used for another request. */
export async function findByKey(db: Db, request: Idempotency): Promise<Made | undefined> {
  const [row] = await db
    .select({ id: dispatches.id, requestDigest: dispatches.requestDigest })
    .from(dispatches)
    .where(eq(dispatches.idempotencyKey, request.idempotencyKey))
  if (row && row.requestDigest !== request.requestDigest) {
    const message = `This Idempotency-Key made the dispatch ${row.id} from a different request.`
    throw new OxfleetError('idempotency_conflict', message)
  }
  return row && { receipt: await getDispatch(db, row.id), isNew: false }
}

/** Like `findByKey`, but requests that race on one key take turns, so only the first finds nothing. */
export async function claimKey(change: Change, request: Idempotency): Promise<Made | undefined> {
  await takeTurn(change, `key ${request.idempotencyKey}`)
  return findByKey(change.tx, request)
}

export interface NewDispatch extends Idempotency {
  request: DispatchRequest
  plan: Plan
  base: Base
  watchId?: string | undefined
}

/** Freezes the snapshot and writes the parent and child receipts, all in one transaction. */
export async function createDispatch(store: Store, order: NewDispatch): Promise<Made> {
  const { request, plan, base, watchId, idempotencyKey, requestDigest } = order
  const existing = await findConversation(store.db, request)
  return change(store, existing ? [existing] : [], async (change) => {
    const { tx } = change
    const earlier = await claimKey(change, order)
    if (earlier) return earlier

    const what = plan.backlog ? nameBacklog(plan.backlog.labels) : count(plan.tasks.length, 'task')
    const words = `Dispatch ${what} on ${hideUrlCredentials(request.repository)}`
    const [first, ...rest] = plan.tasks
    const title = titleOf(first?.title ?? words) + (rest.length > 0 ? ` and ${rest.length} more` : '')
    const conversationId = existing ?? (await createConversation(tx, title)).id
    const snapshot: Snapshot = {
      context: request.context ?? null,
      messages: await readTranscript(tx, conversationId),
    }
    const messageId = request.messageId ?? (await addMessage(change, conversationId, 'fleet', words))
    const id = randomUUID()
    if (!watchId) await tx.insert(budgetAccounts).values({ id, ceiling: toNanos(plan.costCeilingUsd) })
    await insertDispatch(change, {
      id,
      conversationId,
      messageId,
      idempotencyKey,
      requestDigest,
      snapshotDigest: await putBlob(tx, Buffer.from(JSON.stringify(snapshot))),
      accountId: watchId ? await openWatchDay(change, watchId) : id,
      rootId: id,
      watchId,
      goalId: request.goalId,
      repository: request.repository,
      forgeRepository: plan.forgeRepository,
      sealed: !plan.backlog,
      baseRef: base.ref,
      baseCommit: base.commit,
      sandbox: plan.sandbox,
      env: plan.env,
      defaults: plan.defaults,
      acceptance: request.acceptance,
      coordinator: request.coordinator,
      concurrency: plan.concurrency,
      hasOwnCeiling: request.costCeilingUsd !== undefined,
      lands: request.land ? { by: change.by } : null,
    })
    const ranks = rankTasks(graphOf(plan.tasks))
    const added = plan.tasks.map((task, position) => ({ task, position, ...ranks.get(task.id) }))
    const ids = await addChildren(change, { id, conversationId }, added)
    await addDecisions(
      change,
      plan.decisions.map((decision) => ({ ...decision, childId: ids.get(decision.taskId) ?? '' })),
    )
    if (plan.backlog) await openBacklog(change, id, plan.backlog)
    return { receipt: await getDispatch(tx, id), isNew: true }
  })
}

/** A dispatch that is made from `old`, with its settings and on its budget account. */
export async function addSuccessor(
  change: Change,
  old: DispatchRow,
  origin: OriginKind,
  own: Partial<DispatchRow> = {},
) {
  const id = randomUUID()
  const accountId = old.watchId ? await openWatchDay(change, old.watchId) : old.accountId
  const made = { id, origin, originId: old.id, idempotencyKey: `${origin} ${id}`, sealed: true }
  const row = { ...pick(old, INHERITED.dispatch), ...made, accountId, ...own }
  await insertDispatch(change, row)
  return row
}

async function insertDispatch(
  change: Change,
  row: Omit<typeof dispatches.$inferInsert, 'state'>,
): Promise<void> {
  await change.tx.insert(dispatches).values({ ...row, state: 'queued', createdAt: change.now })
  const { ceiling } = only(
    await change.tx.select().from(budgetAccounts).where(eq(budgetAccounts.id, row.accountId)),
  )
  const subject = { conversationId: row.conversationId, dispatchId: row.id }
  change.record(subject, {
    type: 'dispatch.created',
    data: { state: 'queued', concurrency: row.concurrency, costCeilingUsd: toUsd(ceiling), cancelMode: null },
  })
  await noteAct(change, subject, 'dispatched')
}

/** Checks what the request refers to, and gives the conversation that it names, if any. */
async function findConversation(db: Db, request: DispatchRequest): Promise<string | undefined> {
  const refuse = (field: string, message: string) => invalidFields('invalid_request', [{ field, message }])
  const { conversationId, messageId } = request
  if (conversationId && (await db.$count(conversations, eq(conversations.id, conversationId))) === 0) {
    throw refuse('conversationId', 'there is no such conversation')
  }
  if (!messageId) return conversationId?.toLowerCase()
  const [message] = await db
    .select({ in: messages.conversationId })
    .from(messages)
    .where(eq(messages.id, messageId))
  if (!message) throw refuse('messageId', 'there is no such message')
  if (conversationId && message.in !== conversationId.toLowerCase()) {
    throw refuse('messageId', 'belongs to another conversation')
  }
  return message.in
}

/** The first release stored a repository's URL as it was given. SQL cannot do this, since the key is not in the database. */
export async function sealRepositories(db: Db, seal: (url: string) => string): Promise<void> {
  const rows = await db
    .selectDistinct({ url: dispatches.repository })
    .from(dispatches)
    .where(sql`${dispatches.repository} ~* '^https?://(?!sealed:)[^/]*@'`)
  for (const { url } of rows)
    await db
      .update(dispatches)
      .set({ repository: seal(url) })
      .where(eq(dispatches.repository, url))
}
