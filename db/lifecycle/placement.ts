import type { StopReason } from '../../shared/contracts/host-protocol.ts'
import type { Blocker } from '../../shared/contracts/receipts.ts'
import { askToStop, setComputer, updateLease } from '../leases/leases.ts'
import type { LeaseRow } from '../schema/index.ts'
import type { Change } from '../store/change.ts'
import { getChildRow, getLease } from '../store/rows.ts'
import { apply } from './apply.ts'

/** Gives a reserved lease to its holder. A peer needs no workspace from us, so its child runs at once. */
export async function grantLease(
  change: Change,
  lease: LeaseRow,
  holder: { hostId: string } | { peer: string; expiresAt: Date },
): Promise<LeaseRow> {
  const granted = { state: 'granted' as const, ...holder }
  await updateLease(change, lease, granted)
  await setComputer(change, lease.childId, 'peer' in holder ? 'active' : 'starting')
  const child = await apply(change, await getChildRow(change.tx, lease.childId), { type: 'placed' })
  if ('peer' in holder) await apply(change, child, { type: 'started' })
  return { ...lease, ...granted }
}

export async function moveIn(change: Change, leaseId: string, hostId: string): Promise<void> {
  const lease = await getLease(change.tx, leaseId)
  if (lease.state === 'reserved') await grantLease(change, lease, { hostId })
}

/** A lease that is at work saves it first. One that has not begun is taken back, and its child waits for `blockedBy`, if any. */
export async function moveOut(
  change: Change,
  leaseId: string,
  reason: StopReason,
  { blockedBy = null, stopMessage }: { blockedBy?: Blocker | null; stopMessage?: string } = {},
): Promise<void> {
  const lease = await getLease(change.tx, leaseId)
  if (lease.state === 'granted' && stopMessage)
    change.print(lease, { type: 'host.notice', data: { text: stopMessage } })
  if (lease.state !== 'reserved') return askToStop(change, lease, reason, { stopMessage })
  await apply(change, await getChildRow(change.tx, lease.childId), { type: 'unplaced', blockedBy })
}
