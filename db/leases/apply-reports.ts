import { and, eq, inArray, sql } from 'drizzle-orm'
import type { ComputerState } from '../../shared/contracts/computer.ts'
import { MAX_REFUSED_HOSTS } from '../../shared/contracts/computer-terms.ts'
import type { Report, ReportBatch, ReportReceipt } from '../../shared/contracts/host-protocol.ts'
import { conflict } from '../../shared/errors.ts'
import type { State } from '../../shared/lifecycle.ts'
import { inBatches } from '../../shared/turns.ts'
import { type Change, change } from '../change.ts'
import { moveChildren } from '../dispatches/move-children.ts'
import { getChildRow } from '../dispatches/read-children.ts'
import { getDispatchRow } from '../dispatches/read-dispatches.ts'
import { children, type LeaseRow, leases } from '../schema/index.ts'
import type { Db, Store } from '../store.ts'
import { advanceCheckpoint } from './advance-checkpoint.ts'
import { getLease, isCurrent, releaseLease, setComputer, staleGeneration } from './leases.ts'

interface Delivery {
  leaseId: string
  batch: ReportBatch
}

/**
 * Gives the function that applies each of a host's reports exactly once, in order, and none from a stale generation. A
 * conversation's changes take turns anyway, so the reports that wait for one share its commit.
 */
export function receiveReports(
  store: Store,
): (lease: LeaseRow, batch: ReportBatch) => Promise<ReportReceipt> {
  const commit = (conversationId: string, deliveries: Delivery[]) =>
    change(store, [conversationId], async (change) => {
      for (const delivery of deliveries) await applyBatch(change, delivery)
    })
  const commitTogether = inBatches(commit)
  return async ({ id: leaseId, conversationId, dispatchId }, batch) => {
    // One that is refused takes the others' commit with it.
    await commitTogether(conversationId, { leaseId, batch }).catch(() =>
      commit(conversationId, [{ leaseId, batch }]),
    )
    const isEnding = batch.reports.some(({ kind }) => kind === 'finished')
    return { moreToCome: !isEnding || (await hasChildrenToStart(store.db, dispatchId)) }
  }
}

async function applyBatch(change: Change, { leaseId, batch }: Delivery): Promise<void> {
  const lease = await getLease(change.tx, leaseId)
  const applied = lease.reports - (batch.first - 1)
  const fresh = batch.reports.slice(Math.max(0, applied))
  // The answer to a release can be lost too, so a pure repeat is welcome after the lease has ended.
  if (fresh.length === 0 && lease.generation === batch.generation) return
  if (!isCurrent(lease, batch.generation)) throw staleGeneration(batch.generation)
  if (applied < 0) {
    throw conflict('report_gap', `Report ${lease.reports + 1} has not arrived.`)
  }
  for (const report of fresh) await apply(change, lease, report)
  await change.tx.execute(
    sql`update leases set reports = ${lease.reports + fresh.length} where id = ${leaseId}`,
  )
}

async function apply(change: Change, lease: LeaseRow, report: Report): Promise<void> {
  switch (report.kind) {
    case 'output':
      for (const event of report.events) change.print(lease, event)
      return
    case 'started':
      return advance(change, lease, 'provisioning', 'running', 'active')
    case 'refused':
      return noteRefusedHost(change, lease, report.host)
    case 'checkpoint':
      return advanceCheckpoint(change, lease, report.parent, report.manifest)
    case 'saving':
      return advance(change, lease, 'running', 'checkpointing', 'stopping')
    case 'finished':
      await change.tx.update(leases).set({ outcome: report.outcome }).where(eq(leases.id, lease.id))
      return
    case 'released':
      return releaseLease(change, lease)
  }
}

async function advance(change: Change, lease: LeaseRow, from: State, to: State, computer: ComputerState) {
  const child = await getChildRow(change.tx, lease.childId)
  if (child.state === from) await moveChildren(change, [child], { state: to })
  await setComputer(change, child.id, computer)
}

async function noteRefusedHost({ tx }: Change, { childId }: LeaseRow, host: string): Promise<void> {
  const { refusedHosts: known } = await getChildRow(tx, childId)
  const refusedHosts = [...new Set([...known, host])].slice(0, MAX_REFUSED_HOSTS)
  await tx.update(children).set({ refusedHosts }).where(eq(children.id, childId))
}

async function hasChildrenToStart(db: Db, dispatchId: string): Promise<boolean> {
  const rows = await db
    .select({ id: children.id })
    .from(children)
    .where(
      and(
        eq(children.dispatchId, dispatchId),
        inArray(children.state, ['queued', 'admitted', 'provisioning']),
      ),
    )
    .limit(1)
  return rows.length > 0 || !(await getDispatchRow(db, dispatchId)).sealed
}
