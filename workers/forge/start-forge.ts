import { noteAnnouncements } from '../../db/chores/announcements.ts'
import { findDue } from '../../db/dispatches/find-due.ts'
import type { ChoreQueue } from '../../db/redis/queues.ts'
import { warnOf } from '../../shared/log.ts'
import { every, type Stoppable } from '../../shared/timing.ts'
import type { Chore } from '../chores/chore.ts'
import { consumeChores } from '../chores/run-chore.ts'
import type { WorkerContext } from '../worker-context.ts'
import { announce } from './announce.ts'
import { pullBacklog } from './backlog/pull-backlog.ts'
import { breakClaim } from './claims/break-claim.ts'
import { tendClaim } from './claims/tend-claim.ts'
import { fileProposal } from './goals/file-proposal.ts'
import { publish } from './pull-requests/publish.ts'
import { watchPullRequest } from './pull-requests/watch.ts'

/** What an operator orders by hand. It starts no work, so a command can see to it while no server runs. */
const ERRANDS: [ChoreQueue, Chore][] = [
  ['proposals', fileProposal],
  ['breaks', breakClaim],
]

const CHORES: [ChoreQueue, Chore][] = [
  ['forge', publish],
  ['backlogs', pullBacklog],
  ['claims', tendClaim],
  ['pulls', watchPullRequest],
  ['webhooks', announce],
  ...ERRANDS,
]

/** Many can share one plain push, but each that goes to a forge is work of its own. */
const publicationsAtOnce = ({ config }: WorkerContext): number => (config.forges.length > 0 ? 8 : 64)

const start =
  (chores: typeof CHORES) =>
  (context: WorkerContext): Stoppable[] =>
    chores.map(([queue, chore]) =>
      consumeChores(context, queue, chore, chore === publish ? publicationsAtOnce(context) : undefined),
    )

export function startForge(context: WorkerContext): Stoppable[] {
  const { store, config, log } = context
  const watch = () =>
    every(2000, () => noteAnnouncements(store), warnOf(log, 'the webhook could not be told'))
  return [...start(CHORES)(context), ...(config.webhook ? [watch()] : [])]
}

/** With no monitoring role beside it, it repeats its own wake-ups. */
export function startErrands(context: WorkerContext): Stoppable[] {
  const { store, log } = context
  async function wakeDue(): Promise<void> {
    for (const chore of (await findDue(store.db, new Date())).dueChores) await store.queues.send(chore)
  }
  return [...start(ERRANDS)(context), every(1000, wakeDue, warnOf(log, 'chores could not be woken'))]
}
