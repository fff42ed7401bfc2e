import { randomUUID } from 'node:crypto'
import { and, desc, eq, inArray, isNull, lt, ne, sql } from 'drizzle-orm'
import { findPublication } from '../pull-requests/publications.ts'
import { type Author, getPullRequest, listAuthors } from '../pull-requests/pull-requests.ts'
import {
  type ChildRow,
  type CommandRow,
  children,
  claims,
  commands,
  dispatches,
  type LookoutRow,
  type PullRequestRow,
  publications,
  pullRequests,
} from '../schema/index.ts'
import type { Change } from '../store/change.ts'
import { getChildRow } from '../store/rows.ts'
import { only } from '../store/sql.ts'
import type { Db } from '../store/store.ts'
import { requestSync } from '../sync-jobs/sync-jobs.ts'

/** `name` tells a comment or a review from all others of its repository. */
export type NewCommand = Pick<CommandRow, 'number' | 'commentId' | 'author' | 'verb' | 'text'> & {
  name: string
}

const keyOf = ({ forgeRepository }: LookoutRow, name: string) => `${forgeRepository} ${name}`

export async function dropKnown<Item extends { name: string }>(
  db: Db,
  lookout: LookoutRow,
  items: Item[],
): Promise<Item[]> {
  if (items.length === 0) return []
  const keys = items.map(({ name }) => keyOf(lookout, name))
  const known = await db.select({ key: commands.key }).from(commands).where(inArray(commands.key, keys))
  return items.filter(({ name }) => !known.some(({ key }) => key === keyOf(lookout, name)))
}

/** One that is not `isHeeded` is only remembered, so that nothing is asked about it again. */
export async function addCommand(
  change: Change,
  lookout: LookoutRow,
  { name, ...command }: NewCommand,
  isHeeded: boolean,
) {
  const row = { id: randomUUID(), key: keyOf(lookout, name), lookoutId: lookout.id, ...command }
  const [added] = await change.tx
    .insert(commands)
    .values(isHeeded ? { ...row, state: 'waiting' } : { ...row, text: '', state: 'done' })
    .onConflictDoNothing()
    .returning({ id: commands.id })
  if (added && isHeeded) await requestSync(change, 'commands', added.id)
}

export const getCommand = async (db: Db, id: string): Promise<CommandRow> =>
  only(await db.select().from(commands).where(eq(commands.id, id)))

export type CommandPatch = Pick<CommandRow, 'state'> &
  Partial<Pick<CommandRow, 'childId' | 'isSteered' | 'reply'>>

export async function updateCommand({ tx }: Change, id: string, patch: CommandPatch): Promise<void> {
  await tx
    .update(commands)
    .set(patch)
    .where(and(eq(commands.id, id), ne(commands.state, 'done')))
}

const isAhead = ({ lookoutId, serial }: CommandRow, numbers: number[]) =>
  and(eq(commands.lookoutId, lookoutId), inArray(commands.number, numbers), lt(commands.serial, serial))

/** Whether an earlier one on the same work has yet to be taken up. */
export const mustQueue = async (db: Db, command: CommandRow, { numbers }: Thread): Promise<boolean> =>
  (await db.$count(commands, and(isAhead(command, numbers), eq(commands.state, 'waiting')))) > 0

/** Gives how many had yet to be taken up. */
export async function dropEarlier({ tx }: Change, command: CommandRow, { numbers }: Thread): Promise<number> {
  const drop = (state: CommandRow['state']) =>
    tx
      .update(commands)
      .set({ state: 'done' })
      .where(and(isAhead(command, numbers), eq(commands.state, state)))
      .returning({ id: commands.id })
  await drop('begun')
  return (await drop('waiting')).length
}

/** The work that an issue and its pull request are about. */
export interface Thread {
  numbers: number[]
  /** The last child that has gone to it. */
  latest: Author
  pull: PullRequestRow | undefined
}

/** A pull request is on the forge, and can be commented on, before its number is stored. */
async function isOpeningPull(db: Db, forgeRepository: string): Promise<boolean> {
  const rows = await db
    .select({ id: pullRequests.id })
    .from(publications)
    .innerJoin(pullRequests, eq(pullRequests.childId, publications.childId))
    .where(
      and(
        eq(publications.state, 'pending'),
        eq(pullRequests.forgeRepository, forgeRepository),
        isNull(pullRequests.link),
      ),
    )
    .limit(1)
  return rows.length > 0
}

/** Undefined when the number is none of this installation's, and `unsettled` when it may be about to become one. */
export async function findThread(
  db: Db,
  forgeRepository: string,
  number: number,
): Promise<Thread | 'unsettled' | undefined> {
  const isOpening = await isOpeningPull(db, forgeRepository)
  const [[own], [claim]] = await Promise.all([
    db
      .select({ childId: pullRequests.childId })
      .from(pullRequests)
      .where(
        and(
          eq(pullRequests.forgeRepository, forgeRepository),
          sql`${pullRequests.link}->>'number' = ${String(number)}`,
        ),
      ),
    db
      .select({ childId: claims.childId })
      .from(claims)
      .innerJoin(dispatches, eq(dispatches.id, claims.dispatchId))
      .where(
        and(
          eq(claims.issue, number),
          eq(dispatches.forgeRepository, forgeRepository),
          sql`(${claims.childId} is not null or ${claims.state} = 'wanted')`,
        ),
      )
      .orderBy(desc(claims.serial))
      .limit(1),
  ])
  const { childId } = own ?? claim ?? {}
  if (!childId) return claim || isOpening ? 'unsettled' : undefined
  const child = await getChildRow(db, childId)
  const planned = child.pullRequestId ? await getPullRequest(db, child.pullRequestId) : undefined
  const pull = planned?.link ? planned : undefined
  const alone = { child, publication: (await findPublication(db, childId)) ?? null }
  return {
    numbers: [child.issue?.number, pull?.link?.number].flatMap((number) => number ?? []),
    latest: (pull && (await listAuthors(db, pull.id)).at(-1)) ?? alone,
    pull,
  }
}

/** Those that wait for an answer, among a child and the sub-tasks that work for it. */
export async function listAsking(db: Db, child: Pick<ChildRow, 'id' | 'dispatchId'>): Promise<ChildRow[]> {
  const asking = await db
    .select()
    .from(children)
    .where(
      and(
        eq(children.dispatchId, child.dispatchId),
        eq(children.state, 'queued'),
        eq(children.phase, 'needs-answer'),
      ),
    )
    .orderBy(children.position)
  const rootOf = async ({ id, parentId }: ChildRow): Promise<string> =>
    parentId ? rootOf(await getChildRow(db, parentId)) : id
  const roots = await Promise.all(asking.map(rootOf))
  return asking.filter((_, n) => roots[n] === child.id)
}
