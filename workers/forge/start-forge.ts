import { noteAnnouncements } from '../../db/chores/announcements.ts'
import { findDue } from '../../db/dispatches/find-due.ts'
import { warnOf } from '../../shared/log.ts'
import { every, type Stoppable } from '../../shared/timing.ts'
import { consumeChores } from '../chores/run-chore.ts'
import type { WorkerContext } from '../worker-context.ts'
import { announce } from './announce.ts'
import { pullBacklog } from './backlog/pull-backlog.ts'
import { breakClaim } from './claims/break-claim.ts'
import { tendClaim } from './claims/tend-claim.ts'
import { fileProposal } from './goals/file-proposal.ts'
import { publish } from './pull-requests/publish.ts'
import { openPlainPushes } from './pull-requests/push-plain.ts'
import { watchPullRequest } from './pull-requests/watch.ts'

/** What an operator orders by hand. It starts no work, so a command can see to it while no server runs. */
const consumeErrands = (context: WorkerContext): Stoppable[] => [
  consumeChores(context, 'proposals', fileProposal),
  consumeChores(context, 'breaks', breakClaim),
]

export function startForge(context: WorkerContext): Stoppable[] {
  const { store, config, log } = context
  // Many can share one plain push, but each that goes to a forge is work of its own.
  const publicationsAtOnce = config.forges.length > 0 ? 8 : 64
  const watch = () =>
    every(2000, () => noteAnnouncements(store), warnOf(log, 'the webhook could not be told'))
  return [
    consumeChores(context, 'forge', publish(openPlainPushes()), publicationsAtOnce),
    consumeChores(context, 'backlogs', pullBacklog),
    consumeChores(context, 'claims', tendClaim),
    consumeChores(context, 'pulls', watchPullRequest),
    consumeChores(context, 'webhooks', announce),
    ...consumeErrands(context),
    ...(config.webhook ? [watch()] : []),
  ]
}

/** With no monitoring role beside it, it repeats its own wake-ups. */
export function startErrands(context: WorkerContext): Stoppable[] {
  const { store, log } = context
  async function wakeDue(): Promise<void> {
    for (const chore of (await findDue(store.db, new Date())).dueChores) await store.queues.send(chore)
  }
  return [...consumeErrands(context), every(1000, wakeDue, warnOf(log, 'chores could not be woken'))]
}
