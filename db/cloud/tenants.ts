import type { StopReason } from '../../shared/contracts/host-protocol.ts'
import type { Blocker } from '../../shared/contracts/receipts.ts'
import type { Change } from '../change.ts'
import { moveChildren } from '../dispatches/move-children.ts'
import { getChildRow } from '../dispatches/read-children.ts'
import { giveToHost } from '../leases/grant-lease.ts'
import { askToStop, getLease, releaseLease } from '../leases/leases.ts'

export async function moveIn(change: Change, leaseId: string, hostId: string): Promise<void> {
  const lease = await getLease(change.tx, leaseId)
  if (lease.state === 'reserved')
    await giveToHost(change, await getChildRow(change.tx, lease.childId), lease, hostId)
}

/** A lease that is at work saves it first. One that has not begun is taken back, and its child waits for `blocker`, if any. */
export async function moveOut(
  change: Change,
  leaseId: string,
  reason: StopReason,
  blocker?: Blocker,
): Promise<void> {
  const lease = await getLease(change.tx, leaseId)
  if (lease.state !== 'reserved') return askToStop(change, lease, reason)
  const child = await getChildRow(change.tx, lease.childId)
  await releaseLease(change, lease, 'no_host')
  const state = blocker && child.state === 'provisioning' ? 'quota-blocked' : 'queued'
  await moveChildren(change, [child], { state, blockedBy: blocker ?? null }, { leaseId: null, wakeAt: null })
}
