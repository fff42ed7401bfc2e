import { sql } from 'drizzle-orm'
import { drizzle } from 'drizzle-orm/postgres-js'
import type { ISql, Sql } from 'postgres'
import type { Db } from './store.ts'

interface Prepared<Result> {
  execute(values: Record<string, unknown>): Promise<Result>
}

const unconnected = drizzle.mock({ casing: 'snake_case' })

export const ID = sql.placeholder('id')

/**
 * Builds a query once, about one `ID` or with placeholders of its own, where Drizzle would take longer to build it on each call than Postgres takes to run
 * it. Drizzle ties a prepared query to one connection, so each call gives a copy that of the caller's transaction.
 * Drizzle has no public way to do that. With only its own `prepare`, and without `prepareStatements`, a child cost the
 * control plane 15% more CPU, and Postgres 40% more.
 */
export function compile<Result>(build: (db: Db) => { prepare(name: string): Prepared<Result> }) {
  let prepared: Prepared<Result> | undefined
  return (db: Db, values: string | Record<string, unknown>): Promise<Result> => {
    prepared ??= build(unconnected).prepare('')
    const own: Prepared<Result> = Object.assign(Object.create(prepared), {
      client: Reflect.get(db._.session, 'client'),
    })
    return own.execute(typeof values === 'string' ? { id: values } : values)
  }
}

/** A longer list of values makes a statement that will hardly be seen again, and each stays on the server. */
const MAX_PARAMETERS = 32

/**
 * Drizzle sends every query unprepared, so Postgres is asked to describe it, then parses and plans it, each time.
 * This makes the driver prepare the short ones, on the pool and in its transactions.
 */
export function prepareStatements(client: Sql): Sql {
  const begin = client.begin.bind(client)
  return Object.assign(prepared(client), {
    begin: (work: (transaction: ISql) => unknown) => begin((transaction) => work(prepared(transaction))),
  })
}

function prepared<Client extends ISql>(client: Client): Client {
  const { unsafe } = client
  return Object.assign(client, {
    unsafe: (query: string, values: never[] = []) =>
      unsafe(query, values, { prepare: values.length <= MAX_PARAMETERS }),
  })
}
