import type { SQL } from 'drizzle-orm'
import { and, eq, notInArray, sql } from 'drizzle-orm'
import { FINAL_STATES, isFinal, stateOf } from '../../shared/contracts/phases.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { advance } from '../../shared/lifecycle/advance.ts'
import type { Cancelled, Child, ChildEvent, Patch, StepEffect } from '../../shared/lifecycle/events.ts'
import { wakeClaim } from '../forges/claims.ts'
import { closeAttempt, decideEvidence, recordEvidence } from '../leases/attempts.ts'
import { askToStop, releaseLease } from '../leases/leases.ts'
import { addSteering } from '../leases/steering.ts'
import { openPublication } from '../pull-requests/publications.ts'
import { noteAct } from '../receipts/acts.ts'
import { children, computers, leases } from '../schema/index.ts'
import type { Change, ChildRef } from '../store/change.ts'
import { subjectOf } from '../store/change.ts'
import { getChildRow, getDispatchRow, getLease } from '../store/rows.ts'
import { isAmong } from '../store/sql.ts'
import { addDecisions, addSubTasks } from './add-children.ts'
import { countFailure, endStreak } from './pause.ts'

type Row = Child & ChildRef

/** The only way in which a child changes its phase. `child` must have been read inside this change. Gives it as it now is. */
export async function apply<Given extends Row>(
  change: Change,
  child: Given,
  event: ChildEvent,
): Promise<Given> {
  const [patch] = await applyAll(change, [[child, event]])
  return { ...child, ...patch }
}

/** The same for many children. Thousands may wait for one reason, and then one statement says so for them all. */
export async function applyAll(change: Change, events: readonly [Row, ChildEvent][]): Promise<Patch[]> {
  const patches: Patch[] = []
  const groups = new Map<string, { patch: Patch; ids: string[] }>()
  for (const [child, event] of events) {
    const step = advance(child, event)
    if ('code' in step) throw new OxfleetError(step.code, step.message)
    const { patch, effects } = step
    for (const effect of effects) await perform(change, child, effect)
    patches.push(patch)
    if (Object.keys(patch).length === 0) continue
    announce(change, child, event, patch)
    const { type } = event
    if (type === 'answered' || type === 'approved' || type === 'accepted' || type === 'rejected')
      await noteAct(change, subjectOf(child), type)
    const key = JSON.stringify(patch)
    const group = groups.get(key) ?? { patch, ids: Array.of<string>() }
    group.ids.push(child.id)
    groups.set(key, group)
  }
  for (const { patch, ids } of groups.values()) await write(change, ids, patch)
  return patches
}

function announce(change: Change, child: Row, { type }: ChildEvent, patch: Patch): void {
  const { phase, blockedBy, attempt, result, error } = patch
  const isWithoutLease = phase && (isFinal(phase) || stateOf(phase) === 'queued')
  if (type === 'approved' || (isWithoutLease && type !== 'blocked')) change.wake({ queue: 'admission' })
  if (!phase) return
  const data = { state: stateOf(phase), phase, blockedBy, attempt, result, error }
  change.record(subjectOf(child), { type: 'child.changed', data })
  if (isFinal(phase)) change.wake({ queue: 'children', id: child.id })
}

async function write({ tx, now }: Change, ids: string[], patch: Patch): Promise<void> {
  const { phase } = patch
  const ends = phase && isFinal(phase)
  await tx
    .update(children)
    .set({
      ...patch,
      ...(phase && { state: stateOf(phase), wakeAt: ends || phase === 'admitted' ? now : null }),
      ...(phase === 'running' && { startedAt: sql`coalesce(started_at, ${now.toISOString()})` }),
      ...(ends && { finishedAt: now }),
    })
    .where(isAmong(children.id, ids))
  if (ends) await tx.update(computers).set({ state: 'destroyed' }).where(isAmong(computers.childId, ids))
}

/** Effects come before the patch, so the rows that they read are still as `advance` saw them. */
async function perform(change: Change, child: Row, effect: StepEffect): Promise<void> {
  const { tx } = change
  const lease = () => getLease(tx, child.leaseId ?? '')
  switch (effect.do) {
    case 'record-evidence':
      return recordEvidence(change, await lease(), effect)
    case 'decide-evidence':
      return decideEvidence(change, child, effect)
    case 'close-attempt':
      return closeAttempt(change, child, effect.error)
    case 'note-decision':
      return addDecisions(change, [{ childId: child.id, ...effect.decision }])
    case 'count-failure':
      return countFailure(change, child.dispatchId, effect.error, effect.pauseAfter)
    case 'end-failure-streak':
      return endStreak(change, await getDispatchRow(tx, child.dispatchId))
    case 'add-sub-tasks':
      return addSubTasks(change, await getChildRow(tx, child.id), effect.tasks)
    case 'cancel-sub-tasks':
      return cancelWhere(change, eq(children.parentId, child.id), { cause: effect.cause })
    case 'stop-lease':
      return askToStop(change, await lease(), 'cancelled')
    case 'release-lease':
      return releaseLease(change, await lease(), effect.reason)
    case 'tell-harness':
      return void (await addSteering(change, child, effect.message))
    case 'post-question':
      return wakeClaim(change, child.id)
    case 'record-approval':
      return change.record(subjectOf(child), { type: 'approval.given', data: {} })
    case 'publish':
      return openPublication(change, child)
  }
}

export async function cancelWhere(
  change: Change,
  which: SQL,
  order: Pick<Cancelled, 'mode' | 'cause'>,
): Promise<void> {
  const rows = await change.tx
    .select({ child: children, lease: leases })
    .from(children)
    .leftJoin(leases, eq(leases.id, children.leaseId))
    .where(and(which, notInArray(children.state, [...FINAL_STATES])))
  await applyAll(
    change,
    rows.map(({ child, lease }) => [child, { type: 'cancelled', ...order, lease: lease ?? undefined }]),
  )
}
