import { startCluster } from '../test/support/cluster.ts'
import { target } from './figures.ts'
import { lanesAt, load, startServer } from './load/load.ts'

const CALLERS = 64

const SCALES = [
  { name: '10, 20 and 40 a second', limits: [10, 20, 40], windowMs: 1000, seconds: 30, apis: [1, 2] },
  { name: '50, 100 and 200 a second', limits: [50, 100, 200], windowMs: 1000, seconds: 30, apis: [1, 2] },
  { name: '20, 30 and 60 a minute', limits: [20, 30, 60], windowMs: 60_000, seconds: 300, apis: [2] },
]
/** Each lane enforces its limit in another way, and states its reset in another format. */
const KINDS = [
  { shape: 'sliding', reset: 'seconds' },
  { shape: 'fixed', reset: 'epochMs' },
  { shape: 'bucket', reset: 'duration' },
]

export async function limits() {
  console.log(`limits: ${CALLERS} looping callers on three lanes whose limits are not configured`)
  for (const scale of SCALES) {
    for (const apis of scale.apis) {
      // A slow scale takes minutes and next to no CPU, so its two runs can share the machine.
      if (scale.seconds > 60) await Promise.all([run(scale, apis, true), run(scale, apis, false)])
      else for (const hasHeaders of [true, false]) await run(scale, apis, hasHeaders)
    }
  }
}

async function run({ name, limits, windowMs, seconds }, apis, hasHeaders) {
  const enforced = KINDS.map(({ shape, reset }, n) => ({
    shape,
    limit: limits[n],
    windowMs,
    ...(hasHeaders && { reset }),
  }))
  const provider = await startServer('provider.ts', JSON.stringify(enforced))
  const cluster = await startCluster({
    apis,
    workers: [],
    hosts: 0,
    config: { lanes: lanesAt(provider.url, 3) },
  })
  try {
    const urls = cluster.clients.map(({ url }) => url)
    const { perSecond, p99, errors } = await load(urls, CALLERS, seconds)
    const { served, throttled } = await (await fetch(`${provider.url}/counts`)).json()
    // The steady rate. A fixed window and a bucket each allow up to one limit more at the start.
    const capacity = limits.reduce((sum, limit) => sum + (limit * seconds * 1000) / windowMs, 0)
    const [share, per100] = [(perSecond * seconds) / capacity, (100 * throttled) / served]
    const what = `${name}, ${hasHeaders ? 'with' : 'no'} headers, ${apis === 1 ? 'one API' : 'two APIs'}`
    const figures = `${(100 * share).toFixed(0)}% used, ${per100.toFixed(1)} 429s per 100, ${errors.length} errors, p99 ${(p99 / 1000).toFixed(1)} s`
    const [least, most] = hasHeaders ? [0.95, 2] : [0.85, 10]
    target(`${what}: ${figures}`, share >= least && per100 <= most && errors.length === 0)
  } finally {
    await cluster.close()
    provider.stop()
  }
}
