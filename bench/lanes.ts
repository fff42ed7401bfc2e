import { startFleet } from '../test/support/project.ts'
import { medianOf, spreadOf, target } from './figures.ts'
import { lanesAt, load, startServer } from './load/load.ts'
import { balancedOver, startPortkey } from './load/portkey.ts'

const RATES = [10, 20, 40]
const CALLERS = 64
const SECONDS = 20
const RUNS = 3

/** Portkey is told each lane's true rate. Oxfleet is told nothing, and starts cold in each run. */
const ROUTERS = {
  async Oxfleet(lanes) {
    const { api, close } = await startFleet({ config: { lanes } })
    return { url: api.url, stop: close }
  },
  Portkey: async (lanes) => ({
    ...(await startPortkey()),
    headers: balancedOver(lanes.map(({ baseUrl }, n) => ({ baseUrl, rate: RATES[n] }))),
  }),
}

export async function lanes() {
  console.log(
    `lanes: ${CALLERS} callers for ${SECONDS} s on buckets of ${RATES.join(', ')} a second, with no limit headers`,
  )
  const runs = { Oxfleet: [], Portkey: [] }
  for (let n = 0; n < RUNS; n++) for (const name in runs) runs[name].push(await run(ROUTERS[name]))
  for (const [name, own] of Object.entries(runs)) {
    console.log(
      `  ${name}: ${spreadOf(own, 'perSecond', 'a second', 1)}, p99 ${spreadOf(own, 'p99', 'ms', 0)}`,
    )
    console.log(
      `    ${spreadOf(own, 'per100', '429s per 100 successes', 1)}, ${spreadOf(own, 'errors', 'errors', 0)}`,
    )
  }
  const ratio = (key) => medianOf(runs.Oxfleet, key) / medianOf(runs.Portkey, key)
  target(`Portkey's throughput within 5% (${ratio('perSecond').toFixed(3)})`, ratio('perSecond') >= 0.95)
  target(
    'no errors',
    runs.Oxfleet.every(({ errors }) => errors === 0),
  )
  target(`a tenth of its 429s (${ratio('per100').toFixed(3)})`, ratio('per100') <= 0.1)
  target(`a fifth of its p99 (${ratio('p99').toFixed(3)})`, ratio('p99') <= 0.2)
}

async function run(start) {
  const limits = RATES.map((limit) => ({ shape: 'bucket', limit, windowMs: 1000 }))
  const provider = await startServer('provider.ts', JSON.stringify(limits))
  const { url, headers, stop } = await start(lanesAt(provider.url, RATES.length))
  try {
    const { perSecond, p99, errors } = await load([url], CALLERS, SECONDS, { headers, drains: true })
    const { served, throttled } = await (await fetch(`${provider.url}/counts`)).json()
    return { perSecond, p99, errors: errors.length, per100: (100 * throttled) / served }
  } finally {
    await stop()
    provider.stop()
  }
}
