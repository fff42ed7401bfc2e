import { randomBytes, randomUUID } from 'node:crypto'
import { sql } from 'drizzle-orm'
import type { Blocker, Failure } from '../../shared/contracts/receipts.ts'
import type { Change } from '../change.ts'
import { getMachine, type MachinePlan, planMachine } from '../cloud/machines.ts'
import { holdStretch } from '../cloud/stretches.ts'
import { moveChildren, subjectOf } from '../dispatches/move-children.ts'
import { getDispatchRow } from '../dispatches/read-dispatches.ts'
import { recordLease } from '../leases/leases.ts'
import { attempts, computers, leases } from '../schema/index.ts'
import { only } from '../store.ts'
import type { WaitingChild } from './load-snapshot.ts'

type Refusal = { state: 'queued' | 'quota-blocked'; blockedBy: Blocker } | { state: 'failed'; error: Failure }

/** Where a lease will be. */
export interface Seat {
  pool: string
  /** With a `plan`, the VM is to be made. One that is taken over was idle on another account. */
  machine?: { id: string; plan?: MachinePlan; isTakenOver?: boolean }
}

export type Decision = { child: WaitingChild } & (({ state: 'admitted' } & Seat) | Refusal)

export async function applyAdmissions(
  change: Change,
  decisions: readonly Decision[],
  dailyCostUsd: number,
): Promise<void> {
  const unpaid = new Set<string>()
  // Thousands of children can wait for one reason, and then one statement says so for them all.
  const refused = new Map<string, { refusal: Refusal; children: WaitingChild[] }>()
  for (const { child, ...decision } of decisions) {
    if (decision.state === 'admitted') {
      const { machine } = decision
      // Model requests may have taken the money since the snapshot. The next pass then decides again.
      if (machine && (unpaid.has(machine.id) || !(await payFor(change, child, machine, dailyCostUsd))))
        unpaid.add(machine.id)
      else await reserveLease(change, child, decision)
      continue
    }
    const key = JSON.stringify(decision)
    const group = refused.get(key) ?? { refusal: decision, children: [] }
    group.children.push(child)
    refused.set(key, group)
  }
  for (const { refusal, children } of refused.values()) await moveChildren(change, children, refusal)
}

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

async function reserveLease(change: Change, child: WaitingChild, { pool, machine }: Seat): Promise<void> {
  const { tx, now } = change
  const { id: childId, dispatchId, conversationId } = child
  const attemptId = child.attemptId ?? randomUUID()
  const attempt = child.attemptId ? child.attempt : child.attempt + 1
  if (!child.attemptId) await tx.insert(attempts).values({ id: attemptId, childId, number: attempt })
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
        state: 'reserved',
      })
      .returning(),
  )
  await moveChildren(
    change,
    [child],
    { state: 'admitted', attempt },
    { attemptId, leaseId: lease.id, wakeAt: now },
  )
  change.record(subjectOf(child), { type: 'child.changed', data: { generation } })
  recordLease(change, lease)
  change.wake({ queue: 'provisioning', id: childId })
}
