import { sql } from 'drizzle-orm'
import type { JournalEvent, OutputEvent } from '../../shared/contracts/events.ts'
import type { Wake } from '../redis/queues.ts'
import type { DispatchRow } from '../schema/index.ts'
import { type ChildRow, conversations, journal, output } from '../schema/index.ts'
import { FEED_CHANNEL } from './feed.ts'
import { compile, ID } from './prepare.ts'
import { refreshDispatch } from './refresh-dispatch.ts'
import { getChildRow, getDispatchRow } from './rows.ts'
import { insertMany } from './sql.ts'
import type { Db, Store } from './store.ts'

/** What an event is about. */
export interface Subject {
  conversationId: string
  dispatchId?: string
  childId?: string
}

export interface Change {
  tx: Db
  now: Date
  /** Who has asked for it. Undefined when Oxfleet makes it by itself. */
  by: string | undefined
  record(subject: Subject, event: JournalEvent): void
  print(subject: Subject, event: OutputEvent): void
  /** Sent through Redis once the change has committed. */
  wake(wake: Wake): void
  /** Ends the host's long poll once the change has committed. */
  alertHost(hostId: string): void
}

const lockConversations = compile((db) =>
  db
    .select({ id: conversations.id })
    .from(conversations)
    .where(sql`${conversations.id} = any(string_to_array(${ID}, ',')::uuid[])`)
    .orderBy(conversations.id)
    .for('no key update'),
)

const notify = compile((db) =>
  db
    .select({ sent: sql`pg_notify(${FEED_CHANNEL}, topic)` })
    .from(sql`unnest(string_to_array(${ID}, ',')) topic`),
)

/**
 * The one door for change: `work` and its events commit together, under the locks of the conversations named.
 * Each dispatch that an event touches then has its state derived again, in the same transaction.
 */
export async function change<T>(
  store: Store,
  conversationIds: readonly string[],
  work: (change: Change) => Promise<T>,
): Promise<T> {
  const wakes: Wake[] = []
  const result = await store.db.transaction(async (tx) => {
    if (conversationIds.length > 0) await lockConversations(tx, conversationIds.join())

    const now = new Date()
    const topics = new Set<string>()
    const recorded: (typeof journal.$inferInsert)[] = []
    const printed: typeof recorded = []
    const into = (rows: typeof recorded) => (subject: Subject, event: JournalEvent | OutputEvent) => {
      const { conversationId, dispatchId = null, childId = null } = subject
      rows.push({ at: now, conversationId, dispatchId, childId, ...event })
      topics.add(conversationId)
    }
    const open: Change = {
      tx,
      now,
      by: store.by,
      record: into(recorded),
      print: into(printed),
      wake: (wake) => wakes.push(wake),
      alertHost: (hostId) => topics.add(hostId),
    }

    const value = await work(open)
    for (const id of new Set(recorded.map(({ dispatchId }) => dispatchId))) {
      if (id) await refreshDispatch(open, id)
    }
    await Promise.all([
      insertMany(tx, output, printed),
      insertMany(tx, journal, recorded),
      topics.size > 0 && notify(tx, [...topics].join()),
    ])
    return value
  })
  store.queues.wake(wakes)
  return result
}

/** Takes a fleet-wide turn until the change ends. Conversations are locked first, so the two cannot deadlock. */
export async function takeTurn({ tx }: Change, name: string): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(hashtext(${`oxfleet ${name}`}))`)
}

/** Whatever changes what admission may count on, leases or machines, does so in its turn. */
export const takeAdmissionTurn = (change: Change): Promise<void> => takeTurn(change, 'admission')

/** The first reading only tells which conversation to lock. `work` gets the row as it is under that lock. */
const changeOf =
  <Row extends { conversationId: string }>(get: (db: Db, id: string) => Promise<Row>) =>
  async <T>(store: Store, id: string, work: (change: Change, row: Row) => Promise<T>): Promise<T> => {
    const { conversationId } = await get(store.db, id)
    return change(store, [conversationId], async (change) => work(change, await get(change.tx, id)))
  }

export const changeChild = changeOf<ChildRow>(getChildRow)
export const changeDispatch = changeOf<DispatchRow>(getDispatchRow)

export type ChildRef = Pick<ChildRow, 'id' | 'dispatchId' | 'conversationId'>

export const subjectOf = (child: ChildRef): Required<Subject> => ({
  conversationId: child.conversationId,
  dispatchId: child.dispatchId,
  childId: child.id,
})
