import { and, eq, gt, type SQL, sql } from 'drizzle-orm'
import type { Page, PageRequest } from '../../shared/contracts/http.ts'
import type { AttemptReceipt, ChildReceipt, Decision } from '../../shared/contracts/receipts.ts'
import { notFound } from '../../shared/errors/errors.ts'
import { excerpt } from '../../shared/text/text.ts'
import { readModels } from '../ledger/list-requests.ts'
import { readUsage } from '../ledger/read-usage.ts'
import {
  attempts,
  checkpoints,
  children,
  computers,
  decisions,
  dependencies,
  dispatches,
  landings,
  leases,
  publications,
} from '../schema/index.ts'
import { isAmong, toPage } from '../store/sql.ts'
import type { Db } from '../store/store.ts'
import { readActs } from './acts.ts'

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
      landing: { state: landings.state, commit: landings.commit, reason: landings.reason },
      dependsOn: sql<string[]>`array(select c.task_id from ${dependencies} d
        join ${children} c on c.id = d.depends_on_id where d.child_id = ${children.id} and d.kind <> 'delegated' order by c.position)`,
    })
    .from(children)
    .innerJoin(dispatches, eq(dispatches.id, children.dispatchId))
    .leftJoin(computers, eq(computers.childId, children.id))
    .leftJoin(leases, and(eq(leases.id, children.leaseId), eq(leases.state, 'granted')))
    .leftJoin(checkpoints, eq(checkpoints.childId, children.id))
    .leftJoin(publications, eq(publications.childId, children.id))
    .leftJoin(landings, eq(landings.id, children.landingId))
    .where(where)
    .orderBy(children.position)
    .limit(page.limit + 1)
  const ids = rows.map(({ child }) => child.id)
  const [usageOf, historyOf, modelsOf, actsOf] = await Promise.all([
    readUsage(db, 'childId', ids),
    readHistories(db, ids),
    readModels(db, ids),
    readActs(db, ids),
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
      phase: child.phase,
      attempt: child.attempt,
      generation: joined.generation ?? 0,
      profile: child.profile,
      title: child.title,
      dependsOn: joined.dependsOn,
      wave: child.wave,
      parentId: child.parentId,
      ...historyOf(child.id),
      evidence: historyOf(child.id).attempts.at(-1)?.evidence ?? null,
      acts: actsOf(child.id),
      continues: child.continues,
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
      landing: joined.landing,
      error: child.error,
      usage: usageOf(child.id),
      createdAt: child.createdAt.toISOString(),
      startedAt: child.startedAt?.toISOString() ?? null,
      finishedAt: child.finishedAt?.toISOString() ?? null,
    }),
  )
}

/** A page has up to a thousand children, and a cause may hold a whole test log. */
const CAUSE_LENGTH = 1000

/** What was decided about each child, and how each of its attempts went. */
export async function readHistories(db: Db, childIds: string[]) {
  const [decided, tried] = await Promise.all([
    db.select().from(decisions).where(isAmong(decisions.childId, childIds)).orderBy(decisions.serial),
    db.select().from(attempts).where(isAmong(attempts.childId, childIds)).orderBy(attempts.number),
  ])
  const none = (): { decisions: Decision[]; attempts: AttemptReceipt[] } => ({ decisions: [], attempts: [] })
  const histories = new Map(childIds.map((id) => [id, none()]))
  for (const { childId, rule, reason } of decided) histories.get(childId)?.decisions.push({ rule, reason })
  for (const { childId, number, profile, accepted, error, evidence, waitedMs, ranMs } of tried) {
    const cause = error && { ...error, message: excerpt(error.message, CAUSE_LENGTH) }
    histories
      .get(childId)
      ?.attempts.push({ number, profile, accepted, error: cause, evidence, waitedMs, ranMs })
  }
  return (childId: string) => histories.get(childId) ?? none()
}
