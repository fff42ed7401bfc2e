import { getTableColumns, type SQL, sql } from 'drizzle-orm'
import { toSnakeCase } from 'drizzle-orm/casing'
import type { PgColumn, PgTable } from 'drizzle-orm/pg-core'
import type { Page, PageRequest } from '../../shared/contracts/http.ts'
import type { Db } from './store.ts'

export const span = (ms: number): SQL => sql`${ms} * interval '1 millisecond'`

// By Postgres's clock, which all roles share.
export const ago = (ms: number): SQL => sql`now() - ${span(ms)}`
export const fromNow = (ms: number): SQL => sql`now() + ${span(ms)}`

/** Any number of ids as one parameter, so that the statement is the same for each number and can be prepared. */
export const uuids = (ids: readonly string[]): SQL => sql`${sql.param(ids)}::text[]::uuid[]`

/**
 * Inserts rows that all have the same keys, in their order, as one array parameter per column.
 * `db.insert().values()` binds every cell apart, which is several times slower and stops at 65,535 cells.
 */
export async function insertMany<Table extends PgTable>(
  db: Db,
  table: Table,
  rows: readonly (Table['$inferInsert'] & Record<string, unknown>)[],
): Promise<void> {
  const [first] = rows
  if (!first) return
  const columns = Object.entries(getTableColumns(table)).filter(([key]) => key in first)
  const names = columns.map(([key]) => sql.identifier(toSnakeCase(key)))
  const arrays = columns.map(([key, column]) => {
    const cells = rows.map((row) => (row[key] == null ? null : String(column.mapToDriverValue(row[key]))))
    return sql`${sql.param(cells)}::text[]::${sql.raw(column.getSQLType())}[]`
  })
  await db.execute(
    sql`insert into ${table} (${sql.join(names, sql`, `)}) select * from unnest(${sql.join(arrays, sql`, `)})`,
  )
}

/** Turns a query's rows, of which one more than `limit` was asked for, into a page. */
export function toPage<Row, Item>(
  rows: readonly Row[],
  { limit }: PageRequest,
  cursorOf: (row: Row) => number,
  toItem: (row: Row) => Item,
): Page<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined
  return { items: rows.slice(0, limit).map(toItem), next: last === undefined ? null : String(cursorOf(last)) }
}

/** For a transaction whose reads must all be of one moment. */
export const ONE_MOMENT = { isolationLevel: 'repeatable read', accessMode: 'read only' } as const

/** The row of a statement that cannot return none. */
export function only<Row>(rows: readonly Row[]): Row {
  const [row] = rows
  if (row === undefined) throw new Error('A row that must exist is missing.')
  return row
}

/** Postgres takes at most 65,535 parameters in one statement. */
export function* inChunks<Row>(rows: readonly Row[], size = 1000): Iterable<Row[]> {
  for (let start = 0; start < rows.length; start += size) yield rows.slice(start, start + size)
}

/** The planner does best with one id when it can see that there is only one. */
export const isAmong = (column: PgColumn, ids: readonly string[]): SQL =>
  ids.length === 1 ? sql`${column} = ${ids[0]}` : sql`${column} = any(${uuids(ids)})`

export function pick<Row, Key extends keyof Row>(row: Row, keys: readonly Key[]): Pick<Row, Key>
export function pick(row: Record<string, unknown>, keys: readonly string[]): object {
  return Object.fromEntries(keys.map((key) => [key, row[key]]))
}
