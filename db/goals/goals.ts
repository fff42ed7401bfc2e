import { randomUUID } from 'node:crypto'
import { and, desc, eq, lt, sql } from 'drizzle-orm'
import type { Goal, GoalChange, NewGoal } from '../../shared/contracts/goals.ts'
import type { Page, PageRequest } from '../../shared/contracts/http.ts'
import { OPEN_POLICY, type Policy } from '../../shared/contracts/policy.ts'
import { notFound } from '../../shared/errors/errors.ts'
import { hideUrlCredentials } from '../../shared/text/text.ts'
import { goals } from '../schema/index.ts'
import { toPage } from '../store/sql.ts'
import type { Db } from '../store/store.ts'

const toGoal = ({ serial, policy, createdAt, ...row }: typeof goals.$inferSelect): Goal => ({
  ...row,
  policy: { ...OPEN_POLICY, ...policy },
  createdAt: createdAt.toISOString(),
})

export async function createGoal(
  db: Db,
  { id = randomUUID(), repository, ...words }: NewGoal,
): Promise<Goal> {
  await db
    .insert(goals)
    .values({ id, repository: hideUrlCredentials(repository), ...words, policy: {} })
    .onConflictDoNothing()
  return getGoal(db, id)
}

export async function findGoal(db: Db, id: string): Promise<Goal | undefined> {
  const [row] = await db.select().from(goals).where(eq(goals.id, id))
  return row && toGoal(row)
}

export async function getGoal(db: Db, id: string): Promise<Goal> {
  const goal = await findGoal(db, id)
  if (!goal) throw notFound('goal', id)
  return goal
}

export async function changeGoal(db: Db, id: string, patch: GoalChange): Promise<Goal> {
  await db
    .update(goals)
    .set({ ...patch, version: sql`${goals.version} + 1` })
    .where(eq(goals.id, id))
  return getGoal(db, id)
}

/** False when the goal is no longer at the version that was read. */
export async function setPolicy(db: Db, { id, version }: Goal, policy: Policy): Promise<boolean> {
  const rows = await db
    .update(goals)
    .set({ policy, version: version + 1 })
    .where(and(eq(goals.id, id), eq(goals.version, version)))
    .returning({ id: goals.id })
  return rows.length > 0
}

/** Newest first. */
export async function listGoals(db: Db, page: PageRequest & { archived: boolean }): Promise<Page<Goal>> {
  const rows = await db
    .select()
    .from(goals)
    .where(
      and(
        eq(goals.isArchived, page.archived),
        page.cursor === undefined ? undefined : lt(goals.serial, page.cursor),
      ),
    )
    .orderBy(desc(goals.serial))
    .limit(page.limit + 1)
  return toPage(rows, page, ({ serial }) => serial, toGoal)
}
