import assert from 'node:assert/strict'
import { join } from 'node:path'
import { execa } from 'execa'
import { isOnItsWay } from '../shared/contracts/landing.ts'
import { Mirrors } from '../shared/git/mirror.ts'
import { repack, UNUSED_DAYS } from '../shared/git/repack.ts'
import { sh } from '../test/support/api.ts'
import { openDatabase } from '../test/support/database.ts'
import { startFleet } from '../test/support/project.ts'
import { until } from '../test/support/until.ts'
import { target } from './figures.ts'
import { untilFinal } from './wide-open.ts'

const DAYS = 30
/** What becomes of each day's children. */
const FATES = { landed: 167, discarded: 150, untouched: 17 }
const WAIT = { timeoutMs: 1_800_000 }

export async function month() {
  const each = Object.values(FATES).reduce((sum, count) => sum + count)
  console.log(`month: ${DAYS * each} children in ${DAYS} days of a moved clock, under default settings`)
  const fleet = await startFleet()
  fleet.repo.git('checkout', '--quiet', '--detach')
  const [beginnings, days, untouched] = [[], [], []]
  try {
    for (let day = 1; day <= DAYS; day++) {
      beginnings.push(new Date())
      untouched.push(...(await workOneDay(fleet)))
      await endDay(fleet, beginnings.at(-UNUSED_DAYS) ?? new Date(0))
      days.push(await weigh(fleet))
      if (day % 5 === 0) console.log(`  day ${day}: ${describe(days.at(-1))}`)
    }
    for (const { id } of untouched)
      assert.match(await fleet.api.get(`/chat/children/${id}/diff`), /^\+\+\+ b\/untouched/m)
    console.log(`  All ${untouched.length} that nobody dealt with still have their work.`)
    assert.deepEqual((await fleet.api.get('/fleet/audit')).differences, [])
  } finally {
    await fleet.close()
  }
  const growth = (key, from, to) => (days[to - 1][key] - days[from - 1][key]) / ((to - from) * each) / 1000
  for (const key of Object.keys(days[0])) {
    const [early, late] = [growth(key, 1, 6), growth(key, DAYS - 10, DAYS)]
    console.log(
      `  ${key}: ${early.toFixed(1)} KB more for each child at first, and ${late.toFixed(1)} KB in the last ten days`,
    )
  }
  const kept = growth('checkpoints and output', DAYS - 10, DAYS) / growth('checkpoints and output', 1, 6)
  target(
    `checkpoints and output grow only by the 5% that nobody deals with (${(100 * kept).toFixed(1)}%)`,
    kept < 0.07,
  )
}

/** Each child prints 4 KB and writes 8 KB that do not compress. Gives those that are left alone. */
async function workOneDay({ api }) {
  const tasks = Object.entries(FATES).flatMap(([fate, count]) =>
    Array.from({ length: count }, (_, n) =>
      sh(
        `${fate}-${n}`,
        `head -c 3000 /dev/urandom | base64; head -c 8000 /dev/urandom | base64 > ${fate}-${n}`,
      ),
    ),
  )
  const { id } = await api.dispatch({ tasks, baseRef: 'main' })
  await untilFinal(api, id)
  const children = await api.children(id)
  const thatAre = (fate) => children.filter(({ taskId }) => taskId.startsWith(fate))
  for (const child of thatAre('discarded')) await api.post(`/chat/children/${child.id}/discard`, {})
  for (const child of thatAre('landed')) await api.post(`/chat/children/${child.id}/land`, {})
  for (const child of thatAre('landed')) {
    const read = async () => (await api.get(`/chat/children/${child.id}`)).landing
    await until(async () => !isOnItsWay((await read()).state), { ...WAIT, everyMs: 500 })
    assert.equal((await read()).state, 'landed')
  }
  return thatAre('untouched')
}

/**
 * Moves the stored times back by a day, repacks as the day's end would, and starts the server again, which applies retention.
 * A checkpoint keeps its time, since the audit compares that with the journal's, and retention does not go by it.
 */
async function endDay(fleet, unusedSince) {
  await withDatabase(fleet, async (sql) => {
    await until(
      async () => (await sql`select from dispatches where summarized_at is null`).length === 0,
      WAIT,
    )
    const tables = await sql`
      select table_name, string_agg(format('%1$I = %1$I - interval ''1 day''', column_name), ', ') as changes
      from information_schema.columns where table_schema = 'public' and data_type = 'timestamp with time zone'
        and table_name not in ('hosts', 'journal', 'checkpoints') group by 1`
    for (const { table_name, changes } of tables) await sql.unsafe(`update ${table_name} set ${changes}`)
  })
  await fleet.server.stop()
  for (const folder of mirrorFolders(fleet))
    for (const mirror of new Mirrors(folder).list()) await repack(mirror, unusedSince)
  await fleet.up()
  await withDatabase(fleet, (sql) => {
    const listDue = () => sql`
      select from children c join landings l on l.id = c.landing_id
      where not c.is_pruned and (c.settled_at is null or c.settled_at < now() - interval '7 days')`
    return until(async () => (await listDue()).length === 0, WAIT)
  })
}

const mirrorFolders = ({ dataDir }) => [join(dataDir, 'mirrors'), join(dataDir, 'hosts/local/mirrors')]

async function withDatabase(fleet, work) {
  const sql = await openDatabase(fleet)
  return work(sql).finally(() => sql.end())
}

/** Rows count as they are stored, without indexes or the room that deleted rows leave for new ones. */
async function weigh(fleet) {
  const bytesOf = async (...paths) =>
    Number(/(\d+)\s+total/.exec((await execa('du', ['-sbc', ...paths])).stdout)[1])
  const sizes = { 'checkpoints and output': 0, journal: 0, intents: 0, receipts: 0 }
  const kinds = {
    blobs: 'checkpoints and output',
    checkpoints: 'checkpoints and output',
    output: 'checkpoints and output',
  }
  await withDatabase(fleet, async (sql) => {
    for (const { name } of await sql`select tablename as name from pg_tables where schemaname = 'public'`) {
      const [{ bytes }] =
        await sql`select coalesce(sum(pg_column_size(t.*)), 0)::float as bytes from ${sql(name)} t`
      sizes[kinds[name] ?? (name in sizes ? name : 'receipts')] += bytes
    }
  })
  const [own, hosts] = await Promise.all(mirrorFolders(fleet).map((folder) => bytesOf(folder)))
  const all = await bytesOf('--exclude=postgres', fleet.dataDir)
  // A host's mirror has only the history of main, which is the user's.
  return {
    ...sizes,
    "main's history": hosts,
    'the rest of the mirror': own - hosts,
    'Redis and other files': all - own - hosts,
  }
}

const describe = (sizes) =>
  Object.entries(sizes)
    .map(([name, bytes]) => `${name} ${(bytes / 2 ** 20).toFixed(1)} MiB`)
    .join(', ')
