import { isDeepStrictEqual } from 'node:util'
import { eq } from 'drizzle-orm'
import { MAX_TASKS } from '../../shared/contracts/dispatch-request.ts'
import { childFacts, dispatchFacts, journalEvent } from '../../shared/contracts/events.ts'
import type { AuditReport } from '../../shared/contracts/fleet.ts'
import { canMove, type State } from '../../shared/contracts/phases.ts'
import { wasPruned } from '../retention/prune-dispatches.ts'
import { dispatches, journal, leases } from '../schema/index.ts'
import { ONE_MOMENT } from '../store/sql.ts'
import type { Db } from '../store/store.ts'
import { listChildren } from './read-children.ts'
import { getDispatch } from './read-dispatches.ts'

/** Replays the journal and compares what it gives with what is stored. It is safe while the fleet works. */
export async function audit(db: Db): Promise<AuditReport> {
  const report: AuditReport = { dispatches: 0, children: 0, events: 0, pruned: 0, differences: [] }
  for (const { id } of await db.select({ id: dispatches.id }).from(dispatches).orderBy(dispatches.serial)) {
    await db.transaction((tx) => auditDispatch(tx, id, report), ONE_MOMENT)
  }
  return report
}

type Facts = Record<string, unknown>

async function auditDispatch(db: Db, id: string, report: AuditReport): Promise<void> {
  if (await wasPruned(db, id, 'journal')) {
    report.pruned += 1
    return
  }
  const differs = (id: string, message: string) => report.differences.push({ id, message })
  const replayed = new Map<string, Facts>()
  const states = new Map<string, State>()
  const events = await db.select().from(journal).where(eq(journal.dispatchId, id)).orderBy(journal.id)
  for (const row of events) {
    const { data: event } = journalEvent.safeParse(row)
    if (!event) differs(id, `event ${row.id} cannot be read`)
    if (!event || !/^(dispatch|child|lease)\./.test(event.type)) continue
    const subject = event.type === 'lease.changed' ? event.data.id : (row.childId ?? id)
    replayed.set(subject, { ...replayed.get(subject), ...event.data })
    if ((event.type === 'child.created' || event.type === 'child.changed') && event.data.state) {
      const [from, to] = [states.get(subject), event.data.state]
      if (from && from !== to && !canMove(from, to)) {
        differs(subject, `event ${row.id} moves from ${from} to ${to}`)
      }
      states.set(subject, to)
    }
  }

  const compare = (stored: Facts & { id: string }, keys: string[]) => {
    const told = replayed.get(stored.id)
    replayed.delete(stored.id)
    if (!told) return differs(stored.id, 'is stored, but the journal never mentions it')
    for (const key of keys.filter((key) => !isDeepStrictEqual(stored[key], told[key]))) {
      differs(
        stored.id,
        `${key} is ${JSON.stringify(stored[key])}, but the journal gives ${JSON.stringify(told[key])}`,
      )
    }
  }
  const { items: children } = await listChildren(db, id, { limit: 3 * MAX_TASKS })
  compare(await getDispatch(db, id), Object.keys(dispatchFacts.shape))
  for (const child of children) compare(child, Object.keys(childFacts.shape))
  for (const lease of await db.select().from(leases).where(eq(leases.dispatchId, id))) {
    compare(lease, ['generation', 'state', 'hostId', 'stopReason'])
  }
  for (const subject of replayed.keys()) differs(subject, 'is in the journal, but is not stored')

  report.dispatches += 1
  report.children += children.length
  report.events += events.length
}
