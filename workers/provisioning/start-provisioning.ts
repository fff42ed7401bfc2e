import { grantLease } from '../../db/leases/grant-lease.ts'
import { consume } from '../../db/redis/consume.ts'
import { heartbeat } from '../../shared/config/heartbeat.ts'
import type { Stoppable } from '../../shared/timing.ts'
import type { WorkerContext } from '../worker-context.ts'
import { place } from './place.ts'

export function startProvisioning({ store, config, log }: WorkerContext): Stoppable[] {
  return [
    consume(store.queues, 'provisioning', { concurrency: 2, log }, (job) =>
      grantLease(store, job.data.id, heartbeat(config).lateAfterMs, place),
    ),
  ]
}
