import { sql } from 'drizzle-orm'
import { drizzle } from 'drizzle-orm/postgres-js'
import type { Db } from './store.ts'

interface Prepared<Result> {
  execute(values: Record<string, unknown>): Promise<Result>
}

const unconnected = drizzle.mock({ casing: 'snake_case' })

export const ID = sql.placeholder('id')

/**
 * Builds a query about one `ID` once, where Drizzle would take longer to build it on each call than Postgres takes to run
 * it. Drizzle ties a prepared query to one connection, so each call gives a copy that of the caller's transaction.
 */
export function compile<Result>(build: (db: Db) => { prepare(name: string): Prepared<Result> }) {
  let prepared: Prepared<Result> | undefined
  return (db: Db, id: string): Promise<Result> => {
    prepared ??= build(unconnected).prepare('')
    const own: Prepared<Result> = Object.assign(Object.create(prepared), {
      client: Reflect.get(db._.session, 'client'),
    })
    return own.execute({ id })
  }
}
