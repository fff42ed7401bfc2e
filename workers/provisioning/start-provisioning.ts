import { takeRefresh } from '../../db/cloud/regions.ts'
import { grantLease } from '../../db/leases/grant-lease.ts'
import { consume } from '../../db/redis/consume.ts'
import { type GcePool, gcePools, regionOf, regionsOf } from '../../shared/config/pools.ts'
import { warnOf } from '../../shared/log.ts'
import { every, type Stoppable } from '../../shared/timing.ts'
import { consumeChores } from '../chores/run-chore.ts'
import type { WorkerContext } from '../worker-context.ts'
import { reconcileZone } from './gce/reconcile-zone.ts'
import { refreshRegion } from './gce/refresh-region.ts'
import { tendMachine } from './gce/tend-machine.ts'
import { place } from './place.ts'

export function startProvisioning(context: WorkerContext): Stoppable[] {
  const { store, config, cloud, log } = context

  async function lookAt(pool: GcePool, region: string): Promise<void> {
    const due = await takeRefresh(store.db, pool, region)
    if (!due) return
    await refreshRegion(store, cloud(pool), pool, due)
    for (const zone of pool.zones.filter((zone) => regionOf(zone) === region)) {
      await reconcileZone(context, cloud(pool), pool.project, zone)
    }
  }

  return [
    consume(store.queues, 'provisioning', { concurrency: 2, log }, (job) =>
      grantLease(store, job.data.id, config, place),
    ),
    consumeChores(context, 'machines', tendMachine(cloud), 16),
    ...gcePools(config).flatMap((pool) =>
      regionsOf(pool).map((region) =>
        every(500, () => lookAt(pool, region), warnOf(log, `the VMs in ${region} could not be checked`)),
      ),
    ),
  ]
}
