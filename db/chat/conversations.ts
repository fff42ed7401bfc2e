import { randomUUID } from 'node:crypto'
import { and, desc, eq, lt, notInArray, sql } from 'drizzle-orm'
import type { Conversation } from '../../shared/contracts/chat.ts'
import type { Page, PageRequest } from '../../shared/contracts/http.ts'
import { notFound } from '../../shared/errors/errors.ts'
import { conversations, landingQueues } from '../schema/index.ts'
import { only, toPage } from '../store/sql.ts'
import type { Db } from '../store/store.ts'

const toConversation = ({
  id,
  title,
  isArchived,
  createdAt,
}: typeof conversations.$inferSelect): Conversation => ({
  id,
  title,
  isArchived,
  createdAt: createdAt.toISOString(),
})

export async function createConversation(db: Db, title: string | undefined): Promise<Conversation> {
  return toConversation(only(await db.insert(conversations).values({ id: randomUUID(), title }).returning()))
}

export async function getConversation(db: Db, id: string): Promise<Conversation> {
  const [row] = await db.select().from(conversations).where(eq(conversations.id, id))
  if (!row) throw notFound('conversation', id)
  return toConversation(row)
}

export async function changeConversation(
  db: Db,
  id: string,
  patch: { title?: string | undefined; isArchived?: boolean | undefined },
): Promise<Conversation> {
  if (Object.keys(patch).length > 0) await db.update(conversations).set(patch).where(eq(conversations.id, id))
  return getConversation(db, id)
}

/** What a person says in an archived conversation brings it back. */
export async function noteActivity(db: Db, id: string, isPersons: boolean): Promise<void> {
  const activity = sql`nextval(pg_get_serial_sequence('conversations', 'serial'))`
  await db
    .update(conversations)
    .set({ activity, ...(isPersons && { isArchived: false }) })
    .where(eq(conversations.id, id))
}

/** A landing queue's is not among them. */
export async function listConversations(
  db: Db,
  page: PageRequest & { archived: boolean },
): Promise<Page<Conversation>> {
  const latest = sql`coalesce(${conversations.activity}, ${conversations.serial})`
  const rows = await db
    .select()
    .from(conversations)
    .where(
      and(
        eq(conversations.isArchived, page.archived),
        page.cursor === undefined ? undefined : lt(latest, page.cursor),
        notInArray(conversations.id, db.select({ id: landingQueues.id }).from(landingQueues)),
      ),
    )
    .orderBy(desc(latest))
    .limit(page.limit + 1)
  return toPage(rows, page, ({ activity, serial }) => activity ?? serial, toConversation)
}
