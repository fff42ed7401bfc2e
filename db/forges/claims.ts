import { randomBytes, randomUUID } from 'node:crypto'
import { and, eq, inArray, isNotNull, sql } from 'drizzle-orm'
import { makeClaimCommit } from '../../shared/git/claim-refs.ts'
import { type ClaimRow, children, claims, type DispatchRow } from '../schema/index.ts'
import type { Change } from '../store/change.ts'
import { only } from '../store/sql.ts'
import type { Db } from '../store/store.ts'
import { requestSync } from '../sync-jobs/sync-jobs.ts'
import { wakeBacklog } from './backlogs.ts'

type DispatchRef = Pick<DispatchRow, 'id' | 'conversationId'>
export type Wanted = Pick<ClaimRow, 'issue'> & Partial<Pick<ClaimRow, 'after' | 'needsBase' | 'childId'>>

export async function wantClaim(change: Change, dispatch: DispatchRef, wanted: Wanted): Promise<void> {
  const { issue } = wanted
  const commit = makeClaimCommit(issue, dispatch.id, randomBytes(16).toString('hex'), change.now)
  const claim = {
    id: randomUUID(),
    dispatchId: dispatch.id,
    state: 'wanted' as const,
    after: [],
    needsBase: false,
  }
  await change.tx.insert(claims).values({ ...claim, ...commit, ...wanted })
  record(change, dispatch, { issue, state: claim.state })
  await requestSync(change, 'claims', claim.id)
}

const record = (
  change: Change,
  { id, conversationId }: DispatchRef,
  data: Pick<ClaimRow, 'issue' | 'state'>,
) => change.record({ conversationId, dispatchId: id }, { type: 'claim.changed', data })

export async function updateClaim(
  change: Change,
  dispatch: DispatchRef,
  id: string,
  patch: Partial<Pick<ClaimRow, 'state' | 'childId' | 'ending' | 'stuck' | 'vouched'>>,
): Promise<ClaimRow> {
  const claim = only(
    await change.tx
      .update(claims)
      .set({ stuck: null, ...patch })
      .where(eq(claims.id, id))
      .returning(),
  )
  record(change, dispatch, { issue: claim.issue, state: claim.state })
  if (patch.state !== 'held') await wakeBacklog(change, dispatch.id)
  return claim
}

export const getClaim = async (db: Db, id: string): Promise<ClaimRow> =>
  only(await db.select().from(claims).where(eq(claims.id, id)))

export async function findChildClaim(db: Db, childId: string): Promise<ClaimRow | undefined> {
  const [row] = await db.select().from(claims).where(eq(claims.childId, childId))
  return row
}

/** This installation's claims among those that a forge lists. */
export const findOwnClaims = (db: Db, commits: string[]): Promise<ClaimRow[]> =>
  db
    .select()
    .from(claims)
    .where(sql`${claims.commit} = any(${sql.param(commits)}::text[])`)

export function listStuckClaims(db: Db, dispatchIds: string[]) {
  return db
    .select({ dispatchId: claims.dispatchId, issue: claims.issue, error: claims.stuck })
    .from(claims)
    .where(
      and(inArray(claims.dispatchId, dispatchIds), eq(claims.state, 'releasing'), isNotNull(claims.stuck)),
    )
    .orderBy(claims.issue)
}

/** Tells a child's claim, if it has one, that the child or its publication has ended. */
export async function wakeClaim(change: Change, childId: string): Promise<void> {
  const claim = await findChildClaim(change.tx, childId)
  if (!claim) return
  await requestSync(change, 'claims', claim.id)
  await wakeBacklog(change, claim.dispatchId)
}

export async function wakePullRequestClaims(change: Change, pullRequestId: string): Promise<void> {
  const rows = await change.tx
    .select({ id: claims.id })
    .from(claims)
    .innerJoin(children, eq(children.id, claims.childId))
    .where(and(eq(children.pullRequestId, pullRequestId), eq(claims.state, 'delivered')))
  for (const { id } of rows) await requestSync(change, 'claims', id)
}
