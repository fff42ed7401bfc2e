import { randomBytes, randomUUID } from 'node:crypto'
import { sql } from 'drizzle-orm'
import type { Blocker, Failure } from '../../shared/contracts/receipts.ts'
import type { Change } from '../change.ts'
import { moveChildren, subjectOf } from '../dispatches/move-children.ts'
import { recordLease } from '../leases/leases.ts'
import { attempts, computers, leases } from '../schema/index.ts'
import { only } from '../store.ts'
import type { WaitingChild } from './load-snapshot.ts'

type Refusal = { state: 'queued' | 'quota-blocked'; blockedBy: Blocker } | { state: 'failed'; error: Failure }

export type Decision = { child: WaitingChild } & ({ state: 'admitted'; pool: string } | Refusal)

export async function applyAdmissions(change: Change, decisions: readonly Decision[]): Promise<void> {
  // Thousands of children can wait for one reason, and then one statement says so for them all.
  const refused = new Map<string, { refusal: Refusal; children: WaitingChild[] }>()
  for (const { child, ...decision } of decisions) {
    if (decision.state === 'admitted') {
      await reserveLease(change, child, decision.pool)
      continue
    }
    const key = JSON.stringify(decision)
    const group = refused.get(key) ?? { refusal: decision, children: [] }
    group.children.push(child)
    refused.set(key, group)
  }
  for (const { refusal, children } of refused.values()) await moveChildren(change, children, refusal)
}

async function reserveLease(change: Change, child: WaitingChild, pool: string): Promise<void> {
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
