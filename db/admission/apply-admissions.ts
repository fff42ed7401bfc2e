import { randomBytes, randomUUID } from 'node:crypto'
import { sql } from 'drizzle-orm'
import type { Blocker, Decision, Failure } from '../../shared/contracts/receipts.ts'
import type { WireName } from '../../shared/contracts/wires.ts'
import type { Choice } from '../../shared/planning/select-profile.ts'
import type { Change } from '../change.ts'
import { getMachine, type MachinePlan, planMachine } from '../cloud/machines.ts'
import { holdStretch } from '../cloud/stretches.ts'
import { addDecisions } from '../dispatches/decisions.ts'
import { moveChildren, subjectOf } from '../dispatches/move-children.ts'
import { getDispatchRow } from '../dispatches/read-dispatches.ts'
import { recordLease } from '../leases/leases.ts'
import { notePreceding } from '../leases/read-sources.ts'
import { attempts, children, computers, dependencies, type LeaseRow, leases } from '../schema/index.ts'
import { only } from '../store.ts'
import type { WaitingChild } from './load-snapshot.ts'

type Refusal =
  | { state: 'queued' | 'quota-blocked'; blockedBy: Blocker; deferral?: Decision }
  | { state: 'failed'; error: Failure }

/** Where a lease will be. */
export interface Seat {
  pool: string
  /** With a `plan`, the VM is to be made. One that is taken over was idle on another account. */
  machine?: { id: string; plan?: MachinePlan; isTakenOver?: boolean }
}

export type Admission = Seat & Choice & { reasoningEffort?: string | null; wire?: WireName | null }

export type Ruling = { child: WaitingChild } & (({ state: 'admitted' } & Admission) | Refusal)

export async function applyAdmissions(
  change: Change,
  rulings: readonly Ruling[],
  dailyCostUsd: number,
): Promise<void> {
  const unpaid = new Set<string>()
  // Thousands of children can wait for one reason, and then one statement says so for them all.
  const refused = new Map<string, { refusal: Refusal; children: WaitingChild[] }>()
  const decided: (Decision & { childId: string })[] = []
  for (const { child, ...ruling } of rulings) {
    if (ruling.state === 'admitted') {
      const { machine } = ruling
      // Model requests may have taken the money since the snapshot. The next pass then decides again.
      if (machine && (unpaid.has(machine.id) || !(await payFor(change, child, machine, dailyCostUsd)))) {
        unpaid.add(machine.id)
        continue
      }
      await reserveLease(change, child, ruling)
      change.wake({ queue: 'provisioning', id: child.id })
      decided.push(...ruling.decisions.map((decision) => ({ childId: child.id, ...decision })))
      continue
    }
    if ('deferral' in ruling && ruling.deferral) decided.push({ childId: child.id, ...ruling.deferral })
    const key = JSON.stringify(ruling)
    const group = refused.get(key) ?? { refusal: ruling, children: [] }
    group.children.push(child)
    refused.set(key, group)
  }
  for (const { refusal, children } of refused.values()) {
    const { deferral, ...facts } = { deferral: undefined, ...refusal }
    await moveChildren(change, children, facts, deferral ? { isDeferred: true } : {})
  }
  await addDecisions(change, decided)
}

/** From when the last of its dependencies, or its own last lease, ended. */
const waitedMs = (
  childId: string,
  now: Date,
) => sql`greatest(0, 1000 * extract(epoch from ${now.toISOString()}::timestamptz - greatest(
  (select created_at from ${children} where id = ${childId}),
  (select max(released_at) from ${leases} where child_id = ${childId}),
  (select max(c.finished_at) from ${dependencies} d join ${children} c on c.id = d.depends_on_id where d.child_id = ${childId}))))`

async function payFor(
  change: Change,
  { dispatchId }: WaitingChild,
  { id, plan, isTakenOver }: NonNullable<Seat['machine']>,
  dailyCostUsd: number,
): Promise<boolean> {
  if (!plan && !isTakenOver) return true
  const payer = { dispatchId, accountId: (await getDispatchRow(change.tx, dispatchId)).accountId }
  if (plan) return planMachine(change, id, plan, payer, dailyCostUsd)
  return (await holdStretch(change, await getMachine(change.tx, id), payer, dailyCostUsd)) === 'fits'
}

export async function reserveLease(
  change: Change,
  child: WaitingChild,
  { pool, machine, profile, reasoningEffort, wire = child.wire }: Omit<Admission, 'decisions'>,
): Promise<LeaseRow> {
  const { tx, now } = change
  const { id: childId, dispatchId, conversationId } = child
  const attemptId = child.attemptId ?? randomUUID()
  const attempt = child.attemptId ? child.attempt : child.attempt + 1
  await tx
    .insert(attempts)
    .values({ id: attemptId, childId, number: attempt, profile, waitedMs: waitedMs(childId, now) })
    .onConflictDoUpdate({
      target: attempts.id,
      set: { waitedMs: sql`${attempts.waitedMs} + excluded.waited_ms`, evidence: null },
    })
  if (child.level > 0 && child.attempt === 0) await notePreceding(tx, childId)
  const { generation } = only(
    await tx
      .insert(computers)
      .values({ childId, conversationId, state: 'queued', generation: 1 })
      .onConflictDoUpdate({
        target: computers.childId,
        set: { state: 'queued', generation: sql`${computers.generation} + 1` },
      })
      .returning(),
  )
  const secret = randomBytes(24).toString('hex')
  const lease = only(
    await tx
      .insert(leases)
      .values({
        id: randomUUID(),
        conversationId,
        dispatchId,
        childId,
        attemptId,
        generation,
        pool,
        machineId: machine?.id,
        secret,
        model: child.model,
        reasoningEffort,
        state: 'reserved',
      })
      .returning(),
  )
  await moveChildren(
    change,
    [child],
    { state: 'admitted', attempt },
    { attemptId, leaseId: lease.id, wakeAt: now, profile, wire, wish: null, isDeferred: false },
  )
  change.record(subjectOf(child), { type: 'child.changed', data: { generation } })
  recordLease(change, lease)
  return lease
}
