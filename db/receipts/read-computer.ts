import { and, eq, inArray, isNull } from 'drizzle-orm'
import type { Computer, ComputerReceipt } from '../../shared/contracts/computer.ts'
import { type JournalEvent, journalEvent } from '../../shared/contracts/events.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import { computers, journal, leases } from '../schema/index.ts'
import { getChildRow } from '../store/rows.ts'
import { ONE_MOMENT } from '../store/sql.ts'
import type { Db } from '../store/store.ts'

export function readComputer(db: Db, id: string): Promise<Computer> {
  const read = async (tx: Db): Promise<Computer> => {
    const child = await getChildRow(tx, id)
    const isOwn = and(eq(journal.dispatchId, child.dispatchId), eq(journal.childId, id))
    const [[row], [lease], events] = await Promise.all([
      tx.select().from(computers).where(eq(computers.childId, id)),
      tx
        .select({ id: leases.id, pool: leases.pool, hostId: leases.hostId })
        .from(leases)
        .where(and(eq(leases.childId, id), isNull(leases.releasedAt))),
      tx
        .select()
        .from(journal)
        .where(and(isOwn, inArray(journal.type, ['child.created', 'child.changed', 'lease.changed'])))
        .orderBy(journal.id),
    ])
    return {
      contract: 'cloud_computer.v1',
      id,
      state: isFinal(child.state) ? 'destroyed' : (row?.state ?? 'cold'),
      generation: row?.generation ?? 0,
      lease: lease ?? null,
      receipts: [...toReceipts(events.map((row) => ({ ...journalEvent.parse(row), at: row.at })))],
    }
  }
  return db.transaction(read, ONE_MOMENT)
}

/** Each operation commits with its event, once, so the journal already holds its receipt. */
function* toReceipts(events: readonly (JournalEvent & { at: Date })[]): Iterable<ComputerReceipt> {
  let generation = 0
  let hostId: string | null = null
  let isHeld = false
  let head: string | null = null
  for (const { type, data, at } of events) {
    const receipt = (operation: ComputerReceipt['operation'], more: Partial<ComputerReceipt> = {}) => ({
      operation,
      generation,
      at: at.toISOString(),
      hostId,
      checkpoint: null,
      reason: null,
      ...more,
    })
    if (type === 'child.created') yield receipt('create')
    if (type === 'lease.changed') {
      generation = data.generation
      if (data.state === 'granted' && !isHeld) yield receipt('start', { hostId: data.hostId })
      if (data.state === 'released' && isHeld) yield receipt('stop', { reason: data.stopReason })
      isHeld = data.state === 'granted'
      hostId = isHeld ? data.hostId : null
    }
    if (type !== 'child.changed') continue
    head = data.checkpoint?.digest ?? head
    // A resumed child is given its first checkpoint, and does not take it.
    if (data.checkpoint && isHeld) yield receipt('checkpoint', { checkpoint: head })
    if (data.state === 'running' && head) yield receipt('restore', { checkpoint: head })
    if (data.state && isFinal(data.state)) yield receipt('destroy')
  }
}
