import { wasTold } from '../../../db/leases/steering.ts'
import { getChild } from '../../../db/receipts/read-children.ts'
import type { CommandRow } from '../../../db/schema/index.ts'
import { getDispatchRow } from '../../../db/store/rows.ts'
import {
  type CommandPatch,
  findThread,
  getCommand,
  mustQueue,
  updateCommand,
} from '../../../db/talk/commands.ts'
import { getLookout } from '../../../db/talk/lookouts.ts'
import { hasArrived, isOnItsWay } from '../../../shared/contracts/landing.ts'
import { isFinal } from '../../../shared/contracts/phases.ts'
import { traitsOf } from '../../../shared/errors/codes.ts'
import { OxfleetError } from '../../../shared/errors/errors.ts'
import { CLAIMED_LABEL, STOPPED_LABEL } from '../../../shared/forges/backlog.ts'
import { hasLabel } from '../../../shared/forges/contract/issues.ts'
import type { Again, Run, SyncJob } from '../../jobs/sync-job.ts'
import { commentOnce, type Remote, reach, summaryOf } from '../remote/remote.ts'
import { outcome, sentence } from '../remote/words.ts'
import { ORDERS } from './orders.ts'

/** How soon one that has to wait for work looks again. That asks nothing of the forge. */
const WAIT_MS = 2000

const refusal = (run: Run, message: string) =>
  ({ state: 'replying', reply: `Oxfleet could not do that. ${sentence(message, run.secrets)}` }) as const

/** Carries out one comment or review. Its effect and its new state are one change, so it acts once. */
export const obey: SyncJob = {
  async work(run, id) {
    const { db } = run.store
    const command = await getCommand(db, id)
    if (command.state === 'done') return undefined
    const { repository, forgeRepository } = await getLookout(db, command.lookoutId)
    const remote = reach(run, repository)
    if (command.state === 'waiting') return begin(run, remote, command, forgeRepository)
    if (command.state === 'begun')
      return command.verb === 'land' ? awaitLanding(run, command) : awaitEnd(run, command)
    await commentOnce(remote.forge, command.number, `reply ${id}`, command.reply ?? '')
    return run.change(null, (change) => updateCommand(change, id, { state: 'done' })).then(() => undefined)
  },

  async onSetback(run, id, { error, retryAt }) {
    if (retryAt) return undefined
    const { state } = await getCommand(run.store.db, id)
    await run.change(null, (change) =>
      updateCommand(change, id, state === 'replying' ? { state: 'done' } : refusal(run, error.message)),
    )
    return 0
  },
}

async function begin(run: Run, remote: Remote, command: CommandRow, forgeRepository: string): Promise<Again> {
  const { db } = run.store
  const { id, number, verb, commentId, author } = command
  const thread = await findThread(db, forgeRepository, number)
  if (thread === 'unsettled' || (thread && verb !== 'stop' && (await mustQueue(db, command, thread))))
    return WAIT_MS
  if (!thread) {
    const patch = verb === 'stop' ? await keepBack(remote, number) : ({ state: 'done' } as const)
    return run.change(null, (change) => updateCommand(change, id, patch)).then(() => 0)
  }

  const act = await ORDERS[verb](run, remote, command, thread)
  if (!act) return WAIT_MS
  const patch = await run
    .change(thread.latest.child, async (change) => {
      if ((await getCommand(change.tx, id)).state !== 'waiting') return undefined
      const patch = await act({ ...change, by: `forge:${author}` })
      if (patch) await updateCommand(change, id, patch)
      return patch
    })
    .catch(async (error) => {
      if (!(error instanceof OxfleetError) || traitsOf(error.code).status !== 409) throw error
      await run.change(null, (change) => updateCommand(change, id, refusal(run, error.message)))
      return undefined
    })
  // Its answer may be a long way off. The sign is a courtesy, and is not insisted on.
  if (patch?.state === 'begun' && commentId) await remote.forge.issues.acknowledge(commentId).catch(() => {})
  return 0
}

/** Sees to it that a watch does not take an issue that nobody has claimed yet. */
async function keepBack({ forge }: Remote, number: number): Promise<CommandPatch> {
  const issue = await forge.issues.find(number)
  if (!issue?.isOpen || issue.isPullRequest || hasLabel(issue.labels, CLAIMED_LABEL)) return { state: 'done' }
  await forge.issues.addLabel(number, STOPPED_LABEL)
  return {
    state: 'replying',
    reply: `Oxfleet will not take this while it has the label \`${STOPPED_LABEL}\`.`,
  }
}

/** The merge itself is the answer. Only what keeps it from that is told. */
async function awaitLanding(run: Run, { id, childId }: CommandRow): Promise<Again> {
  const { landing } = await getChild(run.store.db, childId ?? '')
  if (landing && isOnItsWay(landing.state)) return WAIT_MS
  const words =
    landing?.state === 'held' || landing?.state === 'paused'
      ? 'Oxfleet will land this when it can.'
      : 'Oxfleet could not land this.'
  const patch =
    landing && hasArrived(landing.state)
      ? ({ state: 'done' } as const)
      : ({
          state: 'replying',
          reply: `${words} ${sentence(landing?.reason?.split(/\n|(?<=it fails):/)[0] ?? '', run.secrets)}`,
        } as const)
  return run.change(null, (change) => updateCommand(change, id, patch)).then(() => 0)
}

async function awaitEnd(run: Run, { id, number, text, childId, isSteered }: CommandRow): Promise<Again> {
  const { db } = run.store
  const child = await getChild(db, childId ?? '')
  if (!isFinal(child.state) || child.publication?.state === 'pending') return WAIT_MS
  const { followsUp } = await getDispatchRow(db, child.dispatchId)
  // A follow-up reports on its pull request by itself, and so does an issue's own work on the issue.
  const isReported = followsUp
    ? child.publication?.state === 'published' && child.publication.pullRequest?.number === number
    : text === ''
  const wasMissed = isSteered && child.state !== 'cancelled' && !(await wasTold(db, child, id))
  const patch = wasMissed
    ? ({ state: 'waiting' } as const)
    : ({
        state: isReported ? 'done' : 'replying',
        reply: outcome(child, summaryOf(run, child), run.secrets),
      } as const)
  await run.change(null, (change) => updateCommand(change, id, patch))
  return 0
}
