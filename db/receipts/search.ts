import { and, desc, eq, notInArray, type SQL, sql } from 'drizzle-orm'
import type { Hit } from '../../shared/contracts/search.ts'
import { clip, hideUrlCredentials } from '../../shared/text/text.ts'
import {
  children,
  conversations,
  dispatches,
  landingQueues,
  landings,
  messages,
  tasks,
} from '../schema/index.ts'
import { isListed } from '../store/rows.ts'
import type { Db } from '../store/store.ts'

const EACH_KIND = 20
/** Of a prompt, only the start is searched. */
const TASK_LENGTH = 20_000

type Row = Pick<Hit, 'id'> & { title: string | null; state?: Hit['state']; repository?: string; at: Date }

const toHits = (kind: Hit['kind'], rows: readonly Row[]): Hit[] =>
  rows.map(({ id, title, state = null, repository, at }) => ({
    ...{ kind, id, state, title: clip(title ?? 'Untitled', 200), at: at.toISOString() },
    repository: repository ? hideUrlCredentials(repository) : null,
  }))

const findDispatches = (db: Db, where: SQL | undefined) =>
  db
    .select({
      ...{ id: dispatches.id, title: conversations.title, state: dispatches.state },
      ...{ repository: dispatches.repository, at: dispatches.createdAt },
    })
    .from(dispatches)
    .innerJoin(conversations, eq(conversations.id, dispatches.conversationId))
    .where(and(isListed, where))
    .orderBy(desc(dispatches.serial))
    .limit(EACH_KIND)
    .then((rows) => toHits('dispatch', rows))

const findTasks = (db: Db, where: SQL | undefined) =>
  db
    .select({
      ...{ id: children.id, title: children.title, state: children.state },
      ...{ repository: dispatches.repository, at: children.createdAt },
    })
    .from(children)
    .innerJoin(dispatches, eq(dispatches.id, children.dispatchId))
    .where(and(isListed, where))
    .orderBy(desc(dispatches.serial), children.position)
    .limit(EACH_KIND)
    .then((rows) => toHits('task', rows))

/** Those that hold each of the words, in any case. */
export async function search(db: Db, text: string): Promise<Hit[]> {
  const each = (test: (holds: (text: SQL) => SQL) => SQL) =>
    and(
      ...text
        .trim()
        .split(/\s+/)
        .map((word) => sql`(${test((text) => sql`strpos(lower(${text}), lower(${word})) > 0`)})`),
    )
  // Postgres's JSON operators refuse a document with half a surrogate pair.
  const prompt = sql`(select substring(left(t.task::text, ${TASK_LENGTH}) from ${String.raw`"prompt":"((?:[^"\\]|\\.)*)`})
    from ${tasks} t where t.child_id = ${children.id})`
  const address = sql`regexp_replace(${dispatches.repository}, '//[^/]*@', '//')`
  const found = await Promise.all([
    db
      .select({ id: conversations.id, title: conversations.title, at: conversations.createdAt })
      .from(conversations)
      .where(
        and(
          notInArray(conversations.id, db.select({ id: landingQueues.id }).from(landingQueues)),
          each(
            (holds) => sql`${holds(sql`${conversations.title}`)} or ${conversations.id} in
              (select m.conversation_id from ${messages} m where m.role <> 'fleet' and ${holds(sql`m.content`)})`,
          ),
        ),
      )
      .orderBy(desc(conversations.serial))
      .limit(EACH_KIND)
      .then((rows) => toHits('conversation', rows)),
    findDispatches(
      db,
      each((holds) =>
        holds(sql`concat_ws(' ', ${conversations.title}, ${address}, ${dispatches.state}, ${dispatches.id})`),
      ),
    ),
    findTasks(
      db,
      each(
        (holds) =>
          sql`${holds(sql`concat_ws(' ', ${children.title}, ${children.taskId}, ${children.state})`)} or ${holds(prompt)}`,
      ),
    ),
  ])
  return found.flat()
}

/** A task's id stands for its last try. Of several such, it stands for the newest if all others have been dealt with. */
export async function findNamed(db: Db, name: string): Promise<Hit[]> {
  const isLast = sql`${children.taskId} = ${name} and not exists (select 1 from ${children} heir where heir.continues = ${children.id})`
  const isOpen = sql`not ${children.isDismissed} and ${children.state} <> 'cancelled' and not exists
    (select 1 from ${landings} l where l.id = ${children.landingId} and l.state in ('landed', 'discarded'))`
  const begins = (id: SQL) => sql`${name.length >= 4} and starts_with(${id}::text, ${name.toLowerCase()})`
  const [ofDispatches, ofChildren, open, all] = await Promise.all([
    findDispatches(db, begins(sql`${dispatches.id}`)),
    findTasks(db, begins(sql`${children.id}`)),
    findTasks(db, and(isLast, isOpen)),
    findTasks(db, isLast),
  ])
  return [...ofDispatches, ...ofChildren, ...(open.length === 1 && open[0]?.id === all[0]?.id ? open : all)]
}
