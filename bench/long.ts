import { pause } from '../shared/runtime/timing.ts'
import { sh } from '../test/support/api.ts'
import { openDatabase } from '../test/support/database.ts'
import { startFleet } from '../test/support/project.ts'
import { laneFor } from '../test/support/provider.ts'
import { describeUsage, medianOf, RUNS, target } from './figures.ts'
import { bareServer, oxfleet } from './harnesses/contenders.ts'
import { untilFinal } from './wide-open.ts'

const [TASKS, TURNS, TOKENS] = [15, 60, 150_000]
const mib = (bytes) => `${(bytes / 2 ** 20).toFixed(1)} MiB`

/** Each turn adds a file, and prints what brings the conversation to its size for the next. No two print the same. */
const LONG = {
  turns: TURNS,
  watch: countWrites,
  configure: (provider) => ({
    lanes: [laneFor(provider, { contextTokens: 200_000, inputUsdPerMTok: 0.01 })],
    profiles: [{ name: 'task', contextTokens: 190_000 }],
  }),
  scriptIn:
    (workdir) =>
    async ({ prompt, turn, size }) => {
      await pause(1000)
      if (turn === TURNS) return { text: 'All done.' }
      const [task] = /Task \d+/.exec(prompt)
      const bytes = Math.max(100, 4 * (((turn + 1) * TOKENS) / TURNS - size) - 400)
      const words = `od -An -v -tu2 -w64 -N ${Math.round(bytes / 3)} /dev/urandom`
      const command =
        turn < TURNS - 1
          ? `${words} | tee step | head -n 10 > file-${turn}; cat step; rm step`
          : `echo ${task} > result && git add . && git commit -qm Work`
      return { calls: [['bash', { command, workdir, description: 'Take the next step' }]] }
    },
}

/** Adds up every checkpoint's blobs and manifest as they are written, and gives that beside what is kept in the end. */
async function countWrites(fleet) {
  const sql = await openDatabase(fleet)
  await sql.unsafe(`
    create table written (bytes int, is_checkpoint boolean);
    create function note_blob() returns trigger language plpgsql as
      'begin insert into written values (length(new.content), false); return null; end';
    create function note_head() returns trigger language plpgsql as
      'begin insert into written values (length(new.manifest::text), true); return null; end';
    create trigger note after insert on blobs for each row execute function note_blob();
    create trigger note after insert or update on checkpoints for each row execute function note_head()`)
  const sizeOf = async () => Number((await sql`select pg_database_size(current_database()) as size`)[0].size)
  const before = await sizeOf()
  return async () => {
    const [counts] = await sql`
      select sum(bytes)::float as written, (count(*) filter (where is_checkpoint))::int as checkpoints,
        (select sum(length(content)) from blobs)::float as kept from written`
    return sizeOf()
      .then((size) => ({ ...counts, growth: size - before }))
      .finally(() => sql.end())
  }
}

async function keepLargeFile() {
  const fleet = await startFleet()
  try {
    const report = await countWrites(fleet)
    const script =
      'head -c 20000000 /dev/urandom > large; for n in $(seq 45); do echo $n | tee -a log; sleep 1; done'
    await untilFinal(fleet.api, (await fleet.api.dispatch({ tasks: [sh('work', script)] })).id)
    return await report()
  } finally {
    await fleet.close()
  }
}

export async function long() {
  console.log(`long: ${TASKS} OpenCode tasks of ${TURNS} turns of 1 s, which grow to ${TOKENS} tokens`)
  const [ours, floor] = [[], []]
  for (let run = 0; run < RUNS; run++) {
    ours.push(await oxfleet(TASKS, LONG))
    floor.push(await bareServer(TASKS, LONG))
  }
  console.log(`  Oxfleet: ${describeUsage(ours)}`)
  console.log(`  a bare pooled server: ${describeUsage(floor)}`)
  const overFloor = medianOf(ours, 'seconds') / medianOf(floor, 'seconds')
  target(`within 1.3 times the bare server's time (${overFloor.toFixed(2)})`, overFloor <= 1.3)
  for (const [name, runs] of [
    ['those tasks', ours],
    ['a 20 MB file, and a line a second for 45 s', [await keepLargeFile()]],
  ]) {
    const [checkpoints, written, kept, growth] = ['checkpoints', 'written', 'kept', 'growth'].map((key) =>
      medianOf(runs, key),
    )
    console.log(
      `  ${name}: ${checkpoints} checkpoints wrote ${mib(written)}, and ${mib(kept)} is kept; Postgres grew by ${mib(growth)}`,
    )
    target(`written within 3 times what is kept (${(written / kept).toFixed(2)})`, written <= 3 * kept)
  }
}
