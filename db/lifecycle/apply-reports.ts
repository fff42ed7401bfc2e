import { eq, sql } from 'drizzle-orm'
import type { ComputerState } from '../../shared/contracts/computer.ts'
import { MAX_REFUSED_HOSTS } from '../../shared/contracts/computer-terms.ts'
import type { HostReport, ReportBatch } from '../../shared/contracts/host-protocol.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { inBatches } from '../../shared/runtime/turns.ts'
import { advanceCheckpoint } from '../checkpoints/advance-checkpoint.ts'
import { isCurrent, releaseLease, setComputer, staleGeneration } from '../leases/leases.ts'
import { children, type LeaseRow, leases } from '../schema/index.ts'
import { type Change, change } from '../store/change.ts'
import { getChildRow, getLease } from '../store/rows.ts'
import type { Store } from '../store/store.ts'
import { apply } from './apply.ts'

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
): (lease: Pick<LeaseRow, 'id' | 'conversationId'>, batch: ReportBatch) => Promise<void> {
  const commit = (conversationId: string, deliveries: Delivery[]) =>
    change(store, [conversationId], async (change) => {
      for (const delivery of deliveries) await applyBatch(change, delivery)
    })
  const commitTogether = inBatches(commit)
  return async ({ id: leaseId, conversationId }, batch) => {
    // One that is refused takes the others' commit with it.
    await commitTogether(conversationId, { leaseId, batch }).catch(() =>
      commit(conversationId, [{ leaseId, batch }]),
    )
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
    throw new OxfleetError('report_gap', `HostReport ${lease.reports + 1} has not arrived.`)
  }
  for (const report of fresh) await applyReport(change, lease, report)
  await change.tx.execute(
    sql`update leases set reports = ${lease.reports + fresh.length} where id = ${leaseId}`,
  )
}

async function applyReport(change: Change, lease: LeaseRow, report: HostReport): Promise<void> {
  switch (report.kind) {
    case 'output':
      for (const event of report.events) change.print(lease, event)
      return
    case 'started':
      return noteProgress(change, lease, 'started', 'active')
    case 'refused':
      return noteRefusedHost(change, lease, report.host)
    case 'checkpoint':
      return advanceCheckpoint(change, lease, report.parent, report.manifest)
    case 'saving':
      return noteProgress(change, lease, 'saving', 'stopping')
    case 'finished':
      await change.tx.update(leases).set({ outcome: report.outcome }).where(eq(leases.id, lease.id))
      return
    case 'released':
      return releaseLease(change, lease)
  }
}

async function noteProgress(
  change: Change,
  { childId }: LeaseRow,
  type: 'started' | 'saving',
  computer: ComputerState,
) {
  await apply(change, await getChildRow(change.tx, childId), { type })
  await setComputer(change, childId, computer)
}

async function noteRefusedHost({ tx }: Change, { childId }: LeaseRow, host: string): Promise<void> {
  const { refusedHosts: known } = await getChildRow(tx, childId)
  const refusedHosts = [...new Set([...known, host])].slice(0, MAX_REFUSED_HOSTS)
  await tx.update(children).set({ refusedHosts }).where(eq(children.id, childId))
}
