import { eq, sql } from 'drizzle-orm'
import type { Task } from '../../shared/contracts/dispatch-request.ts'
import { notFound } from '../../shared/errors/errors.ts'
import type { DispatchDefaults } from '../../shared/planning/plan.ts'
import {
  type ChildRow,
  children,
  type DispatchRow,
  dispatches,
  type LeaseRow,
  leases,
  type StoredTask,
  tasks,
} from '../schema/index.ts'
import { compile, ID } from './prepare.ts'
import { only } from './sql.ts'
import type { Db } from './store.ts'

const selectChild = compile((db) => db.select().from(children).where(eq(children.id, ID)))

export async function getChildRow(db: Db, id: string): Promise<ChildRow> {
  const [row] = await selectChild(db, id)
  if (!row) throw notFound('child', id)
  return row
}

const selectTask = compile((db) =>
  db
    .select({ task: tasks.task, defaults: dispatches.defaults })
    .from(tasks)
    .innerJoin(children, eq(children.id, tasks.childId))
    .innerJoin(dispatches, eq(dispatches.id, children.dispatchId))
    .where(eq(tasks.childId, ID)),
)

export async function getTask(db: Db, childId: string): Promise<Task> {
  const { task, defaults } = only(await selectTask(db, childId))
  return withDefaults(task, defaults)
}

export const withDefaults = (task: StoredTask, { setup, validate }: DispatchDefaults): Task => ({
  setup,
  validate,
  ...task,
})

const selectDispatch = compile((db) => db.select().from(dispatches).where(eq(dispatches.id, ID)))

export async function getDispatchRow(db: Db, id: string): Promise<DispatchRow> {
  const [row] = await selectDispatch(db, id)
  if (!row) throw notFound('dispatch', id)
  return row
}

const selectLease = compile((db) => db.select().from(leases).where(eq(leases.id, ID)))

export async function getLease(db: Db, id: string): Promise<LeaseRow> {
  const [row] = await selectLease(db, id)
  if (!row) throw notFound('lease', id)
  return row
}

/** A proof is part of its backlog, and a trial of its landing queue. Neither is shown as a dispatch of its own. */
export const isListed = sql`coalesce(${dispatches.origin}, '') not in ('proof', 'landing')`

/** The child with this id, or else the last that completed among those that it continues. */
export async function findLastCompleted(db: Db, id: string | null): Promise<ChildRow | undefined> {
  const child = id ? await getChildRow(db, id) : undefined
  return !child || child.state === 'completed' ? child : findLastCompleted(db, child.continues)
}
