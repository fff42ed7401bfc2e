import { openDatabase } from '../test/support/database.ts'
import { work } from './control.ts'
import { medianOf, spreadOf, target } from './figures.ts'

const CHILDREN = 200
const RUNS = 3

/** Half in the journal and half in the output, under a thousand dispatches. */
async function storeOldEvents(fleet) {
  const sql = await openDatabase(fleet)
  for (const table of ['journal', 'output']) {
    await sql`insert into ${sql(table)} (at, conversation_id, dispatch_id, child_id, type, data)
      select now() - interval '7 days', md5((n / 500)::text)::uuid, md5((n / 500)::text)::uuid, md5((n / 20)::text)::uuid,
        'host.notice', json_build_object('text', repeat('old ', 40)) from generate_series(1, 500000) n`
    await sql`vacuum analyze ${sql(table)}`
  }
  await sql`checkpoint`
  await sql.end()
}

export async function history() {
  console.log(
    `history: ${CHILDREN} children as in "control", on an empty store and on one with a million old events`,
  )
  const [empty, full] = [[], []]
  for (let run = 0; run < RUNS; run++) {
    empty.push(await work(CHILDREN))
    full.push(await work(CHILDREN, storeOldEvents))
  }
  for (const [name, runs] of Object.entries({ empty, full }))
    console.log(
      `  ${name}: ${spreadOf(runs, 'msEach', 'ms a child', 0)}, refilled in ${spreadOf(runs, 'refillMs', 'ms', 0)}`,
    )
  const ratio = medianOf(full, 'refillMs') / medianOf(empty, 'refillMs')
  target(`a slot refilled within 1.1 times (${ratio.toFixed(2)})`, ratio <= 1.1)
}
