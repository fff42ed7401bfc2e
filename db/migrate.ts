import { readMigrationFiles } from 'drizzle-orm/migrator'
import { drizzle } from 'drizzle-orm/postgres-js'
import { migrate as applyMigrations } from 'drizzle-orm/postgres-js/migrator'
import postgres from 'postgres'
import { OxfleetError } from '../shared/errors.ts'
import { packagePath } from '../shared/package-root.ts'
import { installation } from './schema/index.ts'

/** Brings the database up to date, safely from many processes at once, and gives the installation's id. */
export async function migrate(databaseUrl: string): Promise<string> {
  const client = postgres(databaseUrl, { max: 1, connect_timeout: 10, onnotice: () => {} })
  const db = drizzle(client, { casing: 'snake_case' })
  const config = { migrationsFolder: packagePath('db/migrations'), migrationsTable: 'oxfleet_migrations' }
  try {
    await client`select pg_advisory_lock(hashtext('oxfleet migrations'))`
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
    return row.id
  } finally {
    await client.end({ timeout: 2 })
  }
}
