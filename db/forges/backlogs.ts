import { randomBytes } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { and, eq, ne } from 'drizzle-orm'
import type { BacklogStatus } from '../../shared/contracts/receipts.ts'
import type { Plan } from '../../shared/planning/plan.ts'
import {
  type BacklogRow,
  backlogs,
  type ChildRow,
  children,
  claims,
  type DispatchRow,
  dispatches,
  publications,
  pullRequests,
} from '../schema/index.ts'
import type { Change } from '../store/change.ts'
import type { Db } from '../store/store.ts'
import { requestSync } from '../sync-jobs/sync-jobs.ts'

type DispatchRef = Pick<DispatchRow, 'id' | 'conversationId'>

export async function openBacklog(change: Change, dispatchId: string, backlog: NonNullable<Plan['backlog']>) {
  const status = { isOpen: true, blockedBy: null, error: null, left: [], drafted: null }
  await change.tx
    .insert(backlogs)
    .values({ dispatchId, ...backlog, status, secret: randomBytes(24).toString('hex') })
  await requestSync(change, 'backlogs', dispatchId)
}

export async function findBacklog(db: Db, dispatchId: string): Promise<BacklogRow | undefined> {
  const [row] = await db.select().from(backlogs).where(eq(backlogs.dispatchId, dispatchId))
  return row
}

export const draftKey = ({ dispatchId, secret }: BacklogRow): string => `oxd_${dispatchId}_${secret}`

/** `isOpen: false` seals the dispatch. Nothing changes after that, and the answer is then false. */
export async function updateBacklog(
  change: Change,
  { id, conversationId }: DispatchRef,
  patch: Partial<BacklogStatus>,
) {
  const before = (await findBacklog(change.tx, id))?.status
  if (!before?.isOpen) return false
  const status = { ...before, blockedBy: null, ...patch }
  if (isDeepStrictEqual(status, before)) return true
  await change.tx.update(backlogs).set({ status }).where(eq(backlogs.dispatchId, id))
  if (!status.isOpen) await change.tx.update(dispatches).set({ sealed: true }).where(eq(dispatches.id, id))
  change.record({ conversationId, dispatchId: id }, { type: 'backlog.changed', data: status })
  return true
}

/** Tells a backlog that may still take issues that it may have room. */
export async function wakeBacklog(change: Change, dispatchId: string): Promise<void> {
  if ((await findBacklog(change.tx, dispatchId))?.status.isOpen)
    await requestSync(change, 'backlogs', dispatchId)
}

/** How each issue stands that a dispatch has gone for and not lost to another claimant, oldest first. */
export function listTried(db: Db, dispatchId: string) {
  return db
    .select({
      issue: claims.issue,
      claim: claims.state,
      childId: claims.childId,
      child: children.state,
      attempt: children.attempt,
      title: children.title,
      blockedBy: children.blockedBy,
      publication: publications.state,
      publicationError: publications.error,
      pullRequest: pullRequests.state,
    })
    .from(claims)
    .leftJoin(children, eq(children.id, claims.childId))
    .leftJoin(publications, eq(publications.childId, claims.childId))
    .leftJoin(pullRequests, eq(pullRequests.id, children.pullRequestId))
    .where(and(eq(claims.dispatchId, dispatchId), ne(claims.state, 'lost')))
    .orderBy(claims.serial)
}
export type Tried = Awaited<ReturnType<typeof listTried>>[number]

/** The child that checks a backlog's base. It has a dispatch of its own, so that a backlog's children are all issues. */
export async function findProof(db: Db, backlogId: string): Promise<ChildRow | undefined> {
  const [row] = await db
    .select({ child: children })
    .from(dispatches)
    .innerJoin(children, eq(children.dispatchId, dispatches.id))
    .where(and(eq(dispatches.origin, 'proof'), eq(dispatches.originId, backlogId)))
  return row?.child
}
