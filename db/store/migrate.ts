import { randomBytes } from 'node:crypto'
import { readMigrationFiles } from 'drizzle-orm/migrator'
import { drizzle } from 'drizzle-orm/postgres-js'
import { migrate as applyMigrations } from 'drizzle-orm/postgres-js/migrator'
import postgres from 'postgres'
import { messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import { packagePath } from '../../shared/runtime/package-root.ts'
import { pause } from '../../shared/runtime/timing.ts'
import { installation } from '../schema/index.ts'

/** Brings the database up to date, safely from many processes at once, and gives the installation's id. */
export async function migrate(databaseUrl: string): Promise<string> {
  const client = postgres(databaseUrl, { max: 1, connect_timeout: 10, onnotice: () => {} })
  const db = drizzle(client, { casing: 'snake_case' })
  const config = { migrationsFolder: packagePath('db/migrations'), migrationsTable: 'oxfleet_migrations' }
  try {
    await refusePooler(databaseUrl, client)
    await client`select pg_advisory_lock(hashtext('oxfleet migrations'))`
    await refuseForeignDatabase(client)
    await applyMigrations(db, config)
    const applied = await client`select 1 from drizzle.oxfleet_migrations`
    if (applied.length > readMigrationFiles(config).length) {
      throw new OxfleetError(
        'database_too_new',
        'This database was written by a newer Oxfleet; upgrade to open it.',
      )
    }
    await db.insert(installation).values({}).onConflictDoNothing()
    const [row] = await db.select().from(installation)
    if (!row) throw new Error('The installation row is missing.')
    await client`select pg_advisory_unlock(hashtext('oxfleet migrations'))`
    return row.id
  } finally {
    await client.end({ timeout: 2 })
  }
}

const ECHO_MS = 10_000

/** PgBouncer refuses our connections' settings. Told to ignore those, in transaction mode it loses locks and notifications. */
async function refusePooler(databaseUrl: string, other: postgres.Sql): Promise<void> {
  const listener = postgres(databaseUrl, { max: 1, connect_timeout: 10, connection: { jit: 'off' } })
  const [channel, echo] = [`oxfleet_${randomBytes(8).toString('hex')}`, new AbortController()]
  try {
    await listener.listen(channel, () => echo.abort())
    await other.notify(channel, '')
    await pause(ECHO_MS, echo.signal)
  } catch (error) {
    if (!/unsupported startup parameter/.test(messageOf(error))) throw error
  } finally {
    await listener.end({ timeout: 2 })
  }
  if (echo.signal.aborted) return
  throw new OxfleetError(
    'database_unavailable',
    "DATABASE_URL leads through a pooler such as PgBouncer, which drops the settings, locks or notifications that Oxfleet needs. Give Postgres's direct address.",
  )
}

/** Many a project's `.env` sets DATABASE_URL for the project itself. */
async function refuseForeignDatabase(client: postgres.Sql): Promise<void> {
  const [table] = await client`
    select current_database() as database, relname as name from pg_class c
    where to_regclass('drizzle.oxfleet_migrations') is null and relkind = 'r'
      and relnamespace = (select oid from pg_namespace where nspname = current_schema())
      and not exists (select 1 from pg_depend where objid = c.oid and deptype = 'e')
    limit 1`
  if (!table) return
  throw new OxfleetError(
    'database_in_use',
    `DATABASE_URL names the database "${table.database}", which has tables that are not Oxfleet's, such as "${table.name}". ` +
      'Name an empty one. If that variable belongs to your project and comes from its .env, run with DATABASE_URL= (empty), and Oxfleet starts its own.',
  )
}
