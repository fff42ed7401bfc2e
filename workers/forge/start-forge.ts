import { findDue } from '../../db/lifecycle/find-due.ts'
import { noteAnnouncements } from '../../db/receipts/announcements.ts'
import { warnOf } from '../../shared/runtime/log.ts'
import { every, type Stoppable } from '../../shared/runtime/timing.ts'
import type { WorkerContext } from '../jobs/context.ts'
import { consumeSyncJobs } from '../jobs/sync-job.ts'
import { announce } from './announce.ts'
import { keepWatch } from './backlog/keep-watch.ts'
import { pullBacklog } from './backlog/pull-backlog.ts'
import { breakClaim } from './claims/break-claim.ts'
import { syncClaim } from './claims/sync-claim.ts'
import { obey } from './commands/obey.ts'
import { fileProposal } from './goals/file-proposal.ts'
import { runQueue } from './landing/run-queue.ts'
import { openPlainPushes } from './pull-requests/branches.ts'
import { lookAfterPullRequest } from './pull-requests/look-after.ts'
import { publish } from './pull-requests/publish.ts'
import { lookOut } from './talk/listen.ts'

/** What an operator orders by hand. It starts no work, so a command can see to it while no server runs. */
const consumeErrands = (context: WorkerContext): Stoppable[] => [
  consumeSyncJobs(context, 'proposals', fileProposal),
  consumeSyncJobs(context, 'breaks', breakClaim),
]

export function startForge(context: WorkerContext): Stoppable[] {
  const { store, config, log } = context
  // Many can share one plain push, but each that goes to a forge is work of its own.
  const publicationsAtOnce = config.forges.length > 0 ? 8 : 64
  return [
    consumeSyncJobs(context, 'forge', publish(openPlainPushes()), publicationsAtOnce),
    consumeSyncJobs(context, 'backlogs', pullBacklog),
    consumeSyncJobs(context, 'claims', syncClaim),
    consumeSyncJobs(context, 'pulls', lookAfterPullRequest),
    consumeSyncJobs(context, 'watches', keepWatch),
    consumeSyncJobs(context, 'lookouts', lookOut),
    consumeSyncJobs(context, 'commands', obey),
    consumeSyncJobs(context, 'landings', runQueue),
    consumeSyncJobs(context, 'webhooks', announce),
    ...consumeErrands(context),
    every(
      2000,
      async () => config.webhook && noteAnnouncements(store),
      warnOf(log, 'the webhook could not be told'),
    ),
  ]
}

/** With no monitoring role beside it, it repeats its own wake-ups. */
export function startErrands(context: WorkerContext): Stoppable[] {
  const { store, log } = context
  async function wakeDue(): Promise<void> {
    for (const job of (await findDue(store.db, new Date())).dueSyncJobs) await store.queues.send(job)
  }
  return [...consumeErrands(context), every(1000, wakeDue, warnOf(log, 'sync jobs could not be woken'))]
}
