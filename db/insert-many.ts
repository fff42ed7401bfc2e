import { getTableColumns, sql } from 'drizzle-orm'
import { toSnakeCase } from 'drizzle-orm/casing'
import type { PgTable } from 'drizzle-orm/pg-core'
import type { Db } from './store.ts'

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
