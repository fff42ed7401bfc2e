import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import postgres from 'postgres'
import { readLink } from '../../shared/contracts/blob-chain.ts'

/** A connection to the Postgres that a project's `oxfleet up` has started. */
export async function openDatabase(project) {
  const read = async (name) => (await readFile(join(project.dataDir, 'postgres', name), 'utf8')).split('\n')
  const [[password], [, , , port]] = [await read('password'), await read('data/postmaster.pid')]
  return postgres(`postgres://oxfleet:${password}@127.0.0.1:${port}/postgres`, { max: 1 })
}

/** Those of `texts` that are anywhere in a fleet's database, its checkpoints' conversations included. */
export async function findStored(project, texts) {
  const sql = await openDatabase(project)
  try {
    const tables = await sql`select tablename from pg_tables where schemaname = 'public'`
    const rows = await Promise.all(
      tables.map(({ tablename }) => sql`select t::text from ${sql(tablename)} t`),
    )
    const blobs = (await sql`select content from blobs`)
      .map((row) => readLink(row.content).content)
      .map((content) => String(content[0] === 0x1f ? gunzipSync(content) : content))
    const all = JSON.stringify([rows, blobs])
    return texts.filter((text) => all.includes(text))
  } finally {
    await sql.end()
  }
}
