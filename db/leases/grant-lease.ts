import { listHostNeeds } from '../../shared/admission/terms.ts'
import { heartbeat } from '../../shared/config/heartbeat.ts'
import type { Config } from '../../shared/config/schema.ts'
import type { Blocker } from '../../shared/contracts/receipts.ts'
import { type Change, change, takeTurn } from '../change.ts'
import { callChore } from '../chores/chores.ts'
import { moveChildren } from '../dispatches/move-children.ts'
import { getChildRow } from '../dispatches/read-children.ts'
import { getDispatchRow } from '../dispatches/read-dispatches.ts'
import { listReadyHosts, type ReadyHost } from '../hosts/read-hosts.ts'
import type { ChildRow, LeaseRow } from '../schema/index.ts'
import type { Store } from '../store.ts'
import { getLease, releaseLease, setComputer, updateLease } from './leases.ts'

export interface Demand {
  pool: string
  needsSandbox: boolean
  avoidHostId: string | null
  capabilities: readonly string[]
}

export type Placement = { hostId: string } | { blockedBy: Blocker }

/** Gives an admitted child's reserved lease to the host that `place` picks, or takes the reservation back. */
export async function grantLease(
  store: Store,
  childId: string,
  config: Config,
  place: (demand: Demand, hosts: ReadyHost[]) => Placement,
): Promise<void> {
  const { conversationId, dispatchId } = await getChildRow(store.db, childId)
  const { sandbox } = await getDispatchRow(store.db, dispatchId)
  await change(store, [conversationId], async (change) => {
    const { tx } = change
    const child = await getChildRow(tx, childId)
    if (child.state !== 'admitted' || !child.leaseId) return
    const lease = await getLease(tx, child.leaseId)
    if (lease.machineId) {
      // The machine's own chore grants it, once there is a host.
      await setComputer(change, childId, 'starting')
      await moveChildren(change, [child], { state: 'provisioning' }, { wakeAt: null })
      return callChore(change, 'machines', lease.machineId)
    }
    await takeTurn(change, 'placement')
    const demand = {
      pool: lease.pool,
      needsSandbox: sandbox === 'required',
      avoidHostId: child.avoidHostId,
      capabilities: child.forPeers ? [] : listHostNeeds(config, child.terms),
    }
    const placement = place(demand, await listReadyHosts(tx, heartbeat(config).lateAfterMs))
    if ('hostId' in placement) {
      await giveToHost(change, child, lease, placement.hostId)
    } else {
      await releaseLease(change, lease, 'no_host')
      await moveChildren(change, [child], { state: 'queued', ...placement }, { leaseId: null, wakeAt: null })
    }
  })
}

export async function giveToHost(
  change: Change,
  child: ChildRow,
  lease: LeaseRow,
  hostId: string,
): Promise<void> {
  await updateLease(change, lease, { state: 'granted', hostId })
  await setComputer(change, child.id, 'starting')
  if (child.state === 'admitted')
    await moveChildren(change, [child], { state: 'provisioning' }, { wakeAt: null })
}
