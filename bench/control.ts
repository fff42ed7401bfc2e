import assert from 'node:assert/strict'
import { sh } from '../test/support/api.ts'
import { startFleet } from '../test/support/project.ts'
import { median, medianOf, seconds, spreadOf, target } from './figures.ts'
import { measure } from './usage.ts'
import { untilFinal } from './wide-open.ts'

/** A run of 10,000 takes over twenty minutes, so there is one, between two of 1,000. */
const SIZES = [1000, 10_000, 1000]

export async function control() {
  console.log('control: children that each write one file and end as a branch, with the default budgets')
  const runs = []
  for (const size of SIZES) runs.push(await work(size))
  const [few, many] = [1000, 10_000].map((size) => runs.filter((run) => run.size === size))
  for (const same of [few, many]) {
    console.log(
      `  ${same[0].size}: ${spreadOf(same, 'msEach', 'ms a child', 0)}, ${spreadOf(same, 'pss', 'MiB PSS', 0)}, ${spreadOf(same, 'mib', 'MiB RSS', 0)}`,
    )
    console.log(
      `    receipt ${spreadOf(same, 'receipt', 's')}, a freed slot refilled in ${spreadOf(same, 'refillMs', 'ms', 0)}`,
    )
  }
  const growth = (key) => medianOf(many, key) / medianOf(few, key)
  target('65 ms a child', medianOf(many, 'msEach') <= 65)
  target('the receipt for 1,000 in under 0.5 s', medianOf(few, 'receipt') < 0.5)
  target(`time for each child within 1.3 times (${growth('msEach').toFixed(2)})`, growth('msEach') <= 1.3)
  target(
    `memory for each child within 1.3 times (the whole peak is ${growth('mib').toFixed(2)} times)`,
    growth('mib') / 10 <= 1.3,
  )
  target(
    'a freed slot refilled in under 250 ms',
    runs.every(({ refillMs }) => refillMs < 250),
  )
}

export async function work(size, prepare = async () => {}) {
  const fleet = await startFleet()
  const { api, server, repo } = fleet
  const tasks = Array.from({ length: size }, (_, n) =>
    sh(`t${n}`, `# ${'words '.repeat(80)}\necho ${n} > result`),
  )
  try {
    await prepare(fleet)
    let [id, receipt, events] = []
    const usage = await measure(server.pid, async () => {
      receipt = await seconds(async () => {
        id = (await api.dispatch({ tasks })).id
      })
      events = await untilFinal(api, id)
    })
    assert.equal((await api.receipt(id)).counts.completed, size)
    assert.equal(repo.branches().length, size)
    return {
      size,
      receipt,
      ...usage,
      msEach: (1000 * usage.seconds) / size,
      refillMs: median(listRefills(events)),
    }
  } finally {
    await fleet.close()
  }
}

/** From each lease's release until another child is running in its place. */
function listRefills(events) {
  const times = (test) => events.filter(test).map(({ at }) => Date.parse(at))
  const freed = times(({ type, data }) => type === 'lease.changed' && data.state === 'released')
  const started = times(({ type, data }) => type === 'child.changed' && data.state === 'running')
  const { concurrency } = events.find(({ type }) => type === 'dispatch.created').data
  return started.slice(concurrency).map((at, n) => at - freed[n])
}
