import type { ISql, Sql } from 'postgres'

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
