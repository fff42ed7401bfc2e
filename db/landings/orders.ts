import { eq, inArray, or } from 'drizzle-orm'
import { identify, landingRulesOf } from '../../shared/config/repositories.ts'
import { hasArrived, isDealtWith, type LandingMethod } from '../../shared/contracts/landing.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { createConversation } from '../chat/conversations.ts'
import { stopChild } from '../lifecycle/orders.ts'
import { findBaseChildren } from '../pull-requests/stack.ts'
import { noteAct } from '../receipts/acts.ts'
import {
  type ChildRow,
  children,
  dispatches,
  type LandingRow,
  landingQueues,
  landings,
} from '../schema/index.ts'
import { type Change, subjectOf, takeTurn } from '../store/change.ts'
import { findLastCompleted, getChildRow, getDispatchRow, getTask } from '../store/rows.ts'
import { only } from '../store/sql.ts'
import { requestSync } from '../sync-jobs/sync-jobs.ts'
import { announceLanding, findLanding, type LandingPatch, updateLanding, updateQueue } from './landings.ts'
import {
  describeWork,
  findDiscardedPart,
  findFirst,
  findLatest,
  findTarget,
  type Setting,
  wasSentBack,
} from './results.ts'

export interface Order {
  method?: LandingMethod | undefined
  /** A person has named this very child, and so answers for its concerns. */
  isNamed?: boolean
  /** It is asked for only because other work builds on it, which does not bring back what was discarded. */
  isImplied?: boolean
  /** The repository's own rule asks for it, once its pull request is approved. */
  needsApproval?: boolean
}

const SENT_BACK = 'It was sent back, so it lands only when somebody names it.'

const AFRESH = { state: 'queued', reason: null, readyHead: null, lookAt: null, waitsOn: null } as const

async function openQueue(change: Change, { config }: Setting, child: ChildRow): Promise<string> {
  const { tx } = change
  const { repository, branch } = await findTarget(tx, child)
  const key = JSON.stringify([identify(config, repository), branch])
  const find = async () =>
    (await tx.select({ id: landingQueues.id }).from(landingQueues).where(eq(landingQueues.key, key))).at(0)
  const known = (await find()) ?? (await takeTurn(change, 'landing queues').then(find))
  if (known) return known.id
  const { id } = await createConversation(tx, `Landing on ${branch}`)
  await tx.insert(landingQueues).values({ id, key, repository, branch })
  return id
}

export async function addLanding(
  change: Change,
  setting: Setting,
  sharing: readonly [ChildRow, ...ChildRow[]],
  row: LandingPatch & Pick<LandingRow, 'state'>,
): Promise<LandingRow> {
  const { tx } = change
  const [first] = sharing
  const { method } = landingRulesOf(setting.config, (await findTarget(tx, first)).repository)
  const queueId = await openQueue(change, setting, first)
  const values = { id: first.id, queueId, after: [], ...row, method: row.method ?? method }
  const added = only(await tx.insert(landings).values(values).returning())
  const isSharing = inArray(
    children.id,
    sharing.map(({ id }) => id),
  )
  await tx
    .update(children)
    .set({ landingId: first.id })
    .where(or(isSharing, first.pullRequestId ? eq(children.pullRequestId, first.pullRequestId) : undefined))
  await announceLanding(change, added)
  return added
}

/** Puts a child's latest work in its target's queue, after the work that it builds on. Gives the ids of all those landings. */
export async function askToLand(
  change: Change,
  setting: Setting,
  childId: string,
  order: Order,
): Promise<string[]> {
  const { tx } = change
  const first = await findFirst(tx, await getChildRow(tx, childId))
  const latest = await findLatest(tx, first)
  const known = await findLanding(tx, latest.landingId)
  const staysDropped = known?.state === 'discarded' && (order.isImplied || !order.isNamed)
  if (known && (hasArrived(known.state) || staysDropped)) return [known.id]
  const dropped = await findDiscardedPart(tx, latest.id)
  if (dropped)
    throw new OxfleetError(
      'not_landable',
      `It includes the work of "${dropped.taskId}", which was discarded.`,
    )

  const given = known?.work ?? (await describeWork(tx, setting, latest))
  const work = !known && (await wasSentBack(tx, latest.id)) ? { ...given, concern: SENT_BACK } : given
  // To name work is to answer for the concerns of what it builds on, but not to take back what was said about that.
  const isNamed = order.isNamed && !(order.isImplied && work.concern === SENT_BACK)
  const below: string[][] = []
  for (const base of await findBaseChildren(tx, latest.id)) {
    if (base.publication === 'published')
      below.push(await askToLand(change, setting, base.id, { ...order, isImplied: true }))
  }
  const terms = {
    work,
    after: below.flatMap((ids) => ids.at(-1) ?? []),
    isNamed: Boolean(isNamed || known?.isNamed),
    needsApproval: Boolean(order.needsApproval && (known?.needsApproval ?? true)),
    ...(order.method && { method: order.method }),
  }
  const isUnderWay = known?.state === 'validating' || known?.repairId
  if (known) await updateLanding(change, known.id, isUnderWay ? terms : { ...terms, ...AFRESH })
  const { id, queueId } =
    known ?? (await addLanding(change, setting, [latest, first], { ...terms, ...AFRESH }))
  await noteAct(change, subjectOf(latest), 'asked_to_land')
  await requestSync(change, 'landings', queueId)
  return [...new Set([...below.flat(), id])]
}

export async function landAsResultsCome(
  { tx, by }: Change,
  rootId: string,
  method: LandingMethod | undefined,
) {
  await tx.update(dispatches).set({ lands: { method, by } }).where(eq(dispatches.rootId, rootId))
}

/** Somebody has asked again, and may have mended what stopped the queue. */
export async function unpauseQueues(change: Change, landingIds: string[]): Promise<void> {
  const queues = await change.tx
    .selectDistinct({ id: landings.queueId })
    .from(landings)
    .where(inArray(landings.id, landingIds))
  for (const { id } of queues) {
    await updateQueue(change, id, { pause: null })
    await requestSync(change, 'landings', id, { afresh: true })
  }
}

/** A child has just been published. It takes the place of earlier work that has yet to land, or else lands if that is asked for. */
export async function offerResult(change: Change, setting: Setting, childId: string): Promise<void> {
  const { tx } = change
  const child = await getChildRow(tx, childId)
  const dispatch = await getDispatchRow(tx, child.dispatchId)
  const earlier = dispatch.followsUp
    ? await findFirst(tx, child)
    : await findLastCompleted(tx, child.continues)
  const known = await findLanding(tx, earlier?.landingId ?? null)
  if (known && !isDealtWith(known.state) && !hasArrived(known.state)) {
    await tx.update(children).set({ landingId: known.id }).where(eq(children.id, child.id))
    // With no pull request to gather them, a retry and a repair of what it replaces would undo each other.
    const isOther = !child.pullRequestId && known.repairId !== child.id
    if (isOther && dispatch.origin === 'follow-up') return
    if (isOther && known.repairId) await stopChild(change, known.repairId, null)
    const work = await describeWork(tx, setting, child)
    // A follow-up is judged only by what it adds.
    const isKept = dispatch.followsUp || known.work?.concern === SENT_BACK
    const concern = work.concern ?? ((isKept && known.work?.concern) || null)
    const isNamed = known.isNamed && !work.concern
    await updateLanding(change, known.id, { ...AFRESH, work: { ...work, concern }, isNamed, repairId: null })
    return requestSync(change, 'landings', known.queueId)
  }
  if (dispatch.followsUp || (await getTask(tx, child.id)).joins?.kind === 'integrated') return

  const { when } = landingRulesOf(setting.config, dispatch.repository)
  const isApproved = child.result?.review?.verdict === 'approved' || dispatch.acceptance === 'manual'
  const needsApproval = !dispatch.lands && when === 'approved'
  if (!(dispatch.lands || when) || (needsApproval && !child.pullRequestId && !isApproved)) return
  await askToLand({ ...change, by: dispatch.lands?.by }, setting, child.id, {
    method: dispatch.lands?.method,
    needsApproval,
  })
}

/** Notes that a person has merged a child's work. */
export async function noteMerged(
  change: Change,
  setting: Setting,
  childId: string,
  commit: string,
): Promise<void> {
  const child = await getChildRow(change.tx, childId)
  const landed = { state: 'landed', commit, reason: 'Somebody merged it.' } as const
  if (child.landingId) await updateLanding(change, child.landingId, landed)
  else await addLanding(change, setting, [child], landed)
}
