import { retryChild } from '../../../db/dispatches/continue-work.ts'
import { createFollowUp } from '../../../db/dispatches/follow-ups.ts'
import { findLanding, updateLanding } from '../../../db/landings/landings.ts'
import { findNewerBase } from '../../../db/landings/newer-base.ts'
import { askToLand, unpauseQueues } from '../../../db/landings/orders.ts'
import { steerChild } from '../../../db/leases/steering.ts'
import { listSiblings } from '../../../db/lifecycle/add-children.ts'
import { stopChild } from '../../../db/lifecycle/orders.ts'
import { isAtWork, isWorkedOn } from '../../../db/pull-requests/pull-requests.ts'
import { noteAct } from '../../../db/receipts/acts.ts'
import type { CommandRow, PullRequestRow } from '../../../db/schema/index.ts'
import { type Change, subjectOf } from '../../../db/store/change.ts'
import { getChildRow } from '../../../db/store/rows.ts'
import { requestSync } from '../../../db/sync-jobs/sync-jobs.ts'
import { type CommandPatch, dropEarlier, type Thread } from '../../../db/talk/commands.ts'
import { harnessOf } from '../../../shared/config/profiles.ts'
import { OPEN_LANDING_STATES } from '../../../shared/contracts/landing.ts'
import { isFinal } from '../../../shared/contracts/phases.ts'
import type { Verb } from '../../../shared/forges/commands.ts'
import { packFiles } from '../../../shared/git/pack-files.ts'
import { UNTRUSTED } from '../../../shared/text/safe-text.ts'
import { clip, fence, oneLine } from '../../../shared/text/text.ts'
import type { Run } from '../../jobs/sync-job.ts'
import { fetchTip } from '../pull-requests/branches.ts'
import { introduce, quoteObjections } from '../pull-requests/follow-up.ts'
import type { Remote } from '../remote/remote.ts'
import { answer, findAsker, quoteReply } from '../talk/questions.ts'

/** It gives undefined when things have changed since they were read. */
type Act = (change: Change) => Promise<CommandPatch | undefined>

/** Reads what an order needs from the forge, and gives the change that carries it out. With undefined, the order has to wait. */
type Order = (run: Run, remote: Remote, command: CommandRow, thread: Thread) => Promise<Act | undefined>

const reply = (words: string) => ({ state: 'replying', reply: words }) as const
const justReply =
  (words: string): Act =>
  async () =>
    reply(words)

const HELP =
  'Oxfleet takes `/oxfleet` with a request or a question after it, and `/oxfleet stop`, `/oxfleet retry` and `/oxfleet land`.'

const quoteComment = ({ author, text }: CommandRow): string =>
  `${author}, a collaborator, says:\n\n${fence(text)}`

const say: Order = async (run, remote, command, thread) => {
  const { id, number, author, text } = command
  const { latest, pull } = thread
  if (!text) return justReply(HELP)
  if (!isAtWork(latest))
    return pull
      ? goBack(run, remote, command, pull, [quoteComment(command)])
      : goOn(run, remote, command, thread)

  const { child } = latest
  const { child: asker } = await findAsker(run, remote.forge, number, child)
  if (asker)
    return async (change) =>
      (await answer(change, asker, quoteReply(author, text))) ? { state: 'done' } : undefined
  if (isFinal(child.state) || child.forPeers || !harnessOf(run.config, child.profile).isSteerable)
    return undefined
  return async (change) => {
    const now = await getChildRow(change.tx, child.id)
    if (isFinal(now.state)) return undefined
    await steerChild(change, now, {
      id,
      content: `${quoteComment(command)}\n\n${UNTRUSTED} Answer it in your last message too.`,
    })
    return { state: 'begun', childId: child.id, isSteered: true }
  }
}

/** A follow-up on the files that the pull request has now. */
async function goBack(
  _run: Run,
  remote: Remote,
  command: CommandRow,
  pull: PullRequestRow,
  quoted: string[],
): Promise<Act> {
  const { id, verb, author, text } = command
  const { number, state } = await remote.forge.pulls.get(pull.link?.number ?? 0)
  const tip = state === 'open' && (await fetchTip(remote, pull.branch))
  if (!tip)
    return justReply(
      `Oxfleet cannot go back to #${number}, which is ${state === 'open' ? 'without its branch' : state}.`,
    )
  const order =
    'Do what follows, and answer it in your last message. If it is only a question, change nothing.'
  const followUp = {
    commit: tip,
    causes: [`command ${id}`],
    headline: `Follow up on pull request #${number} for ${author}: ${clip(oneLine(text || verb), 200)}`,
    evidence: [introduce(number, order), ...quoted].join('\n\n'),
    files: await packFiles(remote.mirror, tip, tip),
    conflicts: undefined,
    mayAnswer: true,
  }
  return async (change) =>
    (await isWorkedOn(change.tx, pull.id))
      ? undefined
      : { state: 'begun', childId: await createFollowUp(change, pull, followUp), isSteered: false }
}

/** A retry, from the files and the conversation with which the last child ended. */
async function goOn(
  run: Run,
  { forge }: Remote,
  command: CommandRow,
  { latest: { child } }: Thread,
): Promise<Act> {
  const { store, config, mirrors } = run
  if (child.issue && !(await forge.issues.find(child.issue.number))?.isOpen)
    return justReply('Oxfleet does not work on an issue that is closed.')
  const newerBase = await findNewerBase(store.db, mirrors, child.id)
  const request = {
    idempotencyKey: `command ${command.id}`,
    requestDigest: command.id,
    message: command.text ? quoteComment(command) : undefined,
  }
  return async (change) => {
    const { receipt } = await retryChild(
      change,
      await getChildRow(change.tx, child.id),
      request,
      config.budgets,
      newerBase,
    )
    const heir = (await listSiblings(change.tx, receipt.id)).find(({ taskId }) => taskId === child.taskId)
    return { state: 'begun', childId: heir?.id, isSteered: false }
  }
}

const retry: Order = async (run, remote, command, thread) => {
  const { latest, pull } = thread
  if (isAtWork(latest))
    return command.text ? say(run, remote, command, thread) : justReply('Oxfleet is still at work on this.')
  const hasFailed = latest.child.state !== 'completed' || latest.publication?.state === 'failed'
  if (hasFailed || !pull) return goOn(run, remote, command, thread)
  const { head } = await remote.forge.pulls.get(pull.link?.number ?? 0)
  const failures = await quoteObjections((await remote.forge.pulls.listFailedChecks(head)) ?? [])
  const quoted = command.text ? [quoteComment(command), ...failures] : failures
  return quoted.length > 0
    ? goBack(run, remote, command, pull, quoted)
    : justReply(
        'Oxfleet has nothing to retry, since its work passed and no check fails. Say what is still to do after `/oxfleet`.',
      )
}

const stop: Order = async (_run, _remote, command, thread) => async (change) => {
  const child = await getChildRow(change.tx, thread.latest.child.id)
  const first = thread.pull ? await getChildRow(change.tx, thread.pull.childId) : child
  const landing = await findLanding(change.tx, child.landingId ?? first.landingId)
  const isLanding = landing && OPEN_LANDING_STATES.includes(landing.state)
  const reason = `${command.author} stopped it on the forge.`
  const dropped = await dropEarlier(change, command, thread)
  if (isFinal(child.state) && !isLanding && dropped === 0) return reply('Oxfleet has nothing under way here.')
  await noteAct(change, subjectOf(child), 'cancelled')
  await stopChild(change, child.id, { code: 'stopped_by_comment', message: reason })
  if (isLanding) {
    await updateLanding(change, landing.id, { state: 'failed', reason, repairId: null })
    await requestSync(change, 'landings', landing.queueId)
  }
  // The release of an issue's claim says the same.
  return !thread.pull && !isFinal(child.state)
    ? { state: 'done' }
    : reply(
        `Oxfleet has stopped${isLanding ? ', and will not land this until it is asked to with `/oxfleet land`' : ''}.`,
      )
}

const land: Order = async (run, _remote, { text }, { latest, pull }) => {
  if (text)
    return justReply(
      'Oxfleet has not landed this, since the rest of the comment may be a condition. Write `/oxfleet land` by itself.',
    )
  if (isAtWork(latest)) return undefined
  if (!pull) return justReply('Oxfleet has no pull request to land here.')
  if (pull.state !== 'open')
    return justReply(`Oxfleet cannot land #${pull.link?.number}, which is ${pull.state}.`)
  return async (change) => {
    await unpauseQueues(change, await askToLand(change, run, pull.childId, { isNamed: true }))
    return { state: 'begun', childId: pull.childId }
  }
}

export const ORDERS: Record<Verb, Order> = { say, retry, stop, land }
