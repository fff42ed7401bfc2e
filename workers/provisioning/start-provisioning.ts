import { takeRefresh } from '../../db/cloud/regions.ts'
import { listReadyHosts } from '../../db/hosts/read-hosts.ts'
import { setComputer } from '../../db/leases/leases.ts'
import { apply } from '../../db/lifecycle/apply.ts'
import { grantLease } from '../../db/lifecycle/placement.ts'
import { consume } from '../../db/redis/consume.ts'
import { changeChild, takeTurn } from '../../db/store/change.ts'
import { getDispatchRow, getLease } from '../../db/store/rows.ts'
import { requestSync } from '../../db/sync-jobs/sync-jobs.ts'
import { chooseHost, demandOf } from '../../shared/admission/choose-host.ts'
import { regionsOf, zonesIn } from '../../shared/cloud/traits.ts'
import { heartbeat } from '../../shared/config/heartbeat.ts'
import { type CloudPool, cloudPools } from '../../shared/config/pools.ts'
import { warnOf } from '../../shared/runtime/log.ts'
import { every, type Stoppable } from '../../shared/runtime/timing.ts'
import type { WorkerContext } from '../jobs/context.ts'
import { consumeSyncJobs } from '../jobs/sync-job.ts'
import { reconcileZone } from './machines/reconcile.ts'
import { refreshRegion } from './machines/refresh-region.ts'
import { syncMachine } from './machines/sync-machine.ts'
import { openDrivers } from './pools/drivers.ts'

export function startProvisioning(context: WorkerContext): Stoppable[] {
  const { store, config, log } = context
  const drivers = openDrivers(config, context.env, store.installationId)

  async function lookAt(pool: CloudPool, region: string): Promise<void> {
    const due = await takeRefresh(store.db, pool, region)
    if (!due) return
    await refreshRegion(store, drivers(pool), pool, due)
    for (const zone of zonesIn(pool, region)) await reconcileZone(context, drivers, pool, zone)
  }

  return [
    consume(store.queues, 'provisioning', { concurrency: 2, log }, (job) => placeLease(context, job.data.id)),
    // Machines that wait on a slow cloud must not keep the others from being paid for. The drivers pace the calls.
    consumeSyncJobs(context, 'machines', syncMachine(drivers), 500),
    ...cloudPools(config).flatMap((pool) =>
      regionsOf(pool).map((region) =>
        every(500, () => lookAt(pool, region), warnOf(log, `the machines in ${region} could not be checked`)),
      ),
    ),
  ]
}

/** Gives an admitted child's reserved lease to a host, or takes the reservation back. */
const placeLease = ({ store, config }: WorkerContext, childId: string) =>
  changeChild(store, childId, async (change, child) => {
    const { tx } = change
    if (child.phase !== 'admitted' || !child.leaseId) return
    const lease = await getLease(tx, child.leaseId)
    if (lease.machineId) {
      // The machine's own sync job grants the lease, once there is a host.
      await setComputer(change, childId, 'starting')
      await apply(change, child, { type: 'placed' })
      return requestSync(change, 'machines', lease.machineId)
    }
    const demand = demandOf(child, (await getDispatchRow(tx, child.dispatchId)).sandbox, config)
    await takeTurn(change, 'placement')
    const host = chooseHost(await listReadyHosts(tx, heartbeat(config).lateAfterMs), lease.pool, demand)
    if ('code' in host) await apply(change, child, { type: 'unplaced', blockedBy: host })
    else await grantLease(change, lease, { hostId: host.id })
  })
