import { randomBytes, randomUUID } from 'node:crypto'
import { sql } from 'drizzle-orm'
import type { Admission, Placement, Ruling, WaitingChild } from '../../shared/admission/snapshot.ts'
import type { Decision } from '../../shared/contracts/receipts.ts'
import type { ChildEvent } from '../../shared/lifecycle/events.ts'
import { holdInterval } from '../cloud/billing.ts'
import { getMachine, planMachine } from '../cloud/machines.ts'
import { recordLease } from '../leases/leases.ts'
import { notePreceding } from '../leases/read-sources.ts'
import { addDecisions } from '../lifecycle/add-children.ts'
import { apply, applyAll } from '../lifecycle/apply.ts'
import { attempts, children, computers, dependencies, type LeaseRow, leases } from '../schema/index.ts'
import type { Change } from '../store/change.ts'
import { subjectOf } from '../store/change.ts'
import { getDispatchRow } from '../store/rows.ts'
import { only } from '../store/sql.ts'

export async function applyAdmissions(
  change: Change,
  rulings: readonly Ruling[],
  dailyCostUsd: number,
): Promise<void> {
  const unpaid = new Set<string>()
  const decided: (Decision & { childId: string })[] = []
  const refused: [WaitingChild, ChildEvent][] = []
  for (const { child, ...ruling } of rulings) {
    if (ruling.type !== 'admitted') {
      refused.push([child, ruling])
      continue
    }
    const { machine } = ruling
    // Model requests may have taken the money since the snapshot. The next pass then decides again.
    if (machine && (unpaid.has(machine.id) || !(await payFor(change, child, machine, dailyCostUsd)))) {
      unpaid.add(machine.id)
      continue
    }
    await reserveLease(change, child, ruling)
    change.wake({ queue: 'provisioning', id: child.id })
    decided.push(...ruling.decisions.map((decision) => ({ childId: child.id, ...decision })))
  }
  await applyAll(change, refused)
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
  { id, plan, isTakenOver }: NonNullable<Placement['machine']>,
  dailyCostUsd: number,
): Promise<boolean> {
  if (!plan && !isTakenOver) return true
  const payer = { dispatchId, accountId: (await getDispatchRow(change.tx, dispatchId)).accountId }
  if (plan) return planMachine(change, id, plan, payer, dailyCostUsd)
  return (await holdInterval(change, await getMachine(change.tx, id), payer, dailyCostUsd)) === 'fits'
}

export async function reserveLease(
  change: Change,
  child: WaitingChild,
  { pool, machine, profile, reasoningEffort, wire = child.wire }: Omit<Admission, 'decisions'>,
): Promise<LeaseRow> {
  const { tx, now } = change
  const { id: childId, dispatchId, conversationId } = child
  const [leaseId, attemptId] = [randomUUID(), child.attemptId ?? randomUUID()]
  const { attempt } = await apply(change, child, { type: 'admitted', leaseId, attemptId, profile, wire })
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
        id: leaseId,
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
  change.record(subjectOf(child), { type: 'child.changed', data: { generation } })
  recordLease(change, lease)
  return lease
}
