import { sql } from 'drizzle-orm'
import type { PgDatabase } from 'drizzle-orm/pg-core'
import { drizzle, type PostgresJsQueryResultHKT } from 'drizzle-orm/postgres-js'
import postgres from 'postgres'
import { codeOf, messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import type { Log } from '../../shared/runtime/log.ts'
import { Queues } from '../redis/queues.ts'
import { SharedBoard } from '../redis/shared-board.ts'
import { Feed } from './feed.ts'
import { migrate } from './migrate.ts'
import { prepareStatements } from './prepare.ts'

/** The pool, or a transaction on it. */
export type Db = PgDatabase<PostgresJsQueryResultHKT>

export interface Store {
  installationId: string
  /** Who the changes that are made through it are by, if anybody. */
  by?: string
  db: Db
  /** For holding and settling alone, so that no model request waits behind other work. */
  holdsDb: Db
  feed: Feed
  queues: Queues
  board: SharedBoard
  close(): Promise<void>
}

export async function openStore(urls: { databaseUrl: string; redisUrl: string }, log: Log): Promise<Store> {
  const installationId = await migrate(urls.databaseUrl).catch((error) => {
    if (error instanceof OxfleetError) throw error
    throw new OxfleetError('database_unavailable', `Postgres cannot be used: ${messageOf(error)}`, {
      cause: error,
    })
  })
  const queues = await Queues.open(urls.redisUrl, `oxfleet:${installationId}`, log)
  const board = await SharedBoard.open(urls.redisUrl, queues.prefix, log)
  const connect = (max: number, settings: Record<string, string | number>) =>
    postgres(urls.databaseUrl, {
      max,
      connect_timeout: 5,
      backoff: () => 0.25,
      onnotice: () => {},
      connection: { application_name: 'oxfleet', ...settings },
    })
  // A process that freezes inside a transaction must not keep its conversation locked.
  const client = connect(10, { idle_in_transaction_session_timeout: 30_000 })
  // A plan that was made while the ledger was small would go on scanning all of it as it grows.
  const holdsClient = connect(2, { plan_cache_mode: 'force_generic_plan', enable_seqscan: 'off', jit: 'off' })
  return {
    installationId,
    db: drizzle(prepareStatements(client), { casing: 'snake_case' }),
    holdsDb: drizzle(prepareStatements(holdsClient), { casing: 'snake_case' }),
    feed: new Feed(client),
    queues,
    board,
    async close() {
      board.close()
      await Promise.all([queues.close(), client.end({ timeout: 2 }), holdsClient.end({ timeout: 2 })])
    },
  }
}

/** Whether Postgres is away, as opposed to refusing one statement. */
export const isOutage = (error: unknown): boolean =>
  /^(08|53|57P|25P03|CONNECT|ECONN|EPIPE|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|ENOTFOUND|EAI_AGAIN)/.test(
    codeOf(error) ?? '',
  )

export async function ping({ db, queues }: Store): Promise<void> {
  await Promise.all([db.execute(sql`select 1`), queues.ping()])
}
