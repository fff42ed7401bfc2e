import { failOrphanedReplies } from '../../db/chat/replies.ts'
import { collectStrayBlobs } from '../../db/checkpoints/blobs.ts'
import { fenceStrandedLeases, markLostHosts } from '../../db/hosts/membership.ts'
import { expirePeerLeases } from '../../db/leases/peer-leases.ts'
import { RENEW_MS, settleOrphanedHolds } from '../../db/ledger/settle.ts'
import { consume } from '../../db/redis/consume.ts'
import { heartbeat } from '../../shared/config/heartbeat.ts'
import { warnOf } from '../../shared/runtime/log.ts'
import { every, type Stoppable } from '../../shared/runtime/timing.ts'
import type { WorkerContext } from '../jobs/context.ts'
import { applyRetention } from './apply-retention.ts'
import { reconcileJobs, runChildJob, runDispatchJob } from './flow-jobs.ts'

export function startMonitoring(context: WorkerContext): Stoppable[] {
  const { store, config, log } = context

  async function fenceLostHosts(): Promise<void> {
    for (const host of await markLostHosts(store.db, heartbeat(config).lostAfterMs)) {
      log.warn({ host }, 'a host is lost')
    }
    await fenceStrandedLeases(store)
    await expirePeerLeases(store)
  }

  async function settleOrphans(): Promise<void> {
    await settleOrphanedHolds(store.db)
    await failOrphanedReplies(store)
  }

  // The sweeps run on timers of this process, because a timer in Redis would be lost with all that it guards.
  return [
    consume(store.queues, 'children', { concurrency: 8, log }, (job) => runChildJob(context, job)),
    consume(store.queues, 'dispatches', { concurrency: 2, log }, (job) => runDispatchJob(context, job)),
    every(1000, () => reconcileJobs(store, new Date()), warnOf(log, 'jobs could not be reconciled')),
    every(1000, fenceLostHosts, warnOf(log, 'hosts could not be checked')),
    every(RENEW_MS, settleOrphans, warnOf(log, 'orphaned requests could not be settled')),
    every(600_000, () => applyRetention(store, config.retention), warnOf(log, 'retention failed')),
    every(3_600_000, () => collectStrayBlobs(store.db), warnOf(log, 'blobs could not be collected')),
  ]
}
