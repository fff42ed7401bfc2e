import { randomUUID } from 'node:crypto'
import { and, desc, eq, lt, notInArray } from 'drizzle-orm'
import type { Conversation } from '../../shared/contracts/chat.ts'
import type { Page, PageRequest } from '../../shared/contracts/http.ts'
import { notFound } from '../../shared/errors/errors.ts'
import { conversations, landingQueues } from '../schema/index.ts'
import { only, toPage } from '../store/sql.ts'
import type { Db } from '../store/store.ts'

const toConversation = ({ id, title, createdAt }: typeof conversations.$inferSelect): Conversation => ({
  id,
  title,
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

/** Newest first. A landing queue's is not among them. */
export async function listConversations(db: Db, page: PageRequest): Promise<Page<Conversation>> {
  const rows = await db
    .select()
    .from(conversations)
    .where(
      and(
        page.cursor === undefined ? undefined : lt(conversations.serial, page.cursor),
        notInArray(conversations.id, db.select({ id: landingQueues.id }).from(landingQueues)),
      ),
    )
    .orderBy(desc(conversations.serial))
    .limit(page.limit + 1)
  return toPage(rows, page, ({ serial }) => serial, toConversation)
}
