import assert from 'node:assert/strict'
import { startFleet } from '../test/support/project.ts'
import { median, spread, target } from './figures.ts'
import { lanesAt, load, startServer } from './load/load.ts'
import { startPortkey, straightTo } from './load/portkey.ts'

const RUNS = 3
const SECONDS = 5

export async function gateway() {
  console.log('gateway: a streamed 24 KB request, through Oxfleet, Portkey and a bare Node proxy')
  const provider = await startServer('provider.ts', '[]')
  const proxy = await startServer('bare-proxy.ts', provider.url)
  const fleet = await startFleet({ config: { lanes: lanesAt(provider.url, 1) } })
  const portkey = await startPortkey()
  const ways = [
    {
      name: 'Portkey',
      url: portkey.url,
      headers: straightTo(`${provider.url}/0/v1`),
      perSecond: [],
      p50: [],
      p99: [],
    },
    { name: 'bare proxy', url: proxy.url, perSecond: [], p50: [], p99: [] },
    { name: 'Oxfleet', url: fleet.api.url, perSecond: [], p50: [], p99: [] },
  ]
  try {
    for (const way of ways) await load([way.url], 64, SECONDS, way)
    for (let run = 0; run < RUNS; run++) {
      const direct = await load([provider.url], 1, 2)
      for (const way of ways) {
        const [alone, busy] = [
          await load([way.url], 1, SECONDS, way),
          await load([way.url], 64, SECONDS, way),
        ]
        assert.deepEqual([...alone.errors, ...busy.errors], [])
        way.perSecond.push(busy.perSecond)
        way.p50.push(alone.p50 - direct.p50)
        way.p99.push(alone.p99 - direct.p99)
      }
    }
  } finally {
    await fleet.close()
    await portkey.stop()
    proxy.stop()
    provider.stop()
  }
  for (const { name, perSecond, p50, p99 } of ways) {
    console.log(`  ${name}: ${spread(perSecond, 'requests/s', 0)} on 64 connections`)
    console.log(`    added on one: median ${spread(p50, 'ms')}, p99 ${spread(p99, 'ms')}`)
  }
  const [theirs, , ours] = ways
  const ratio = median(ours.perSecond) / median(theirs.perSecond)
  target(`twice Portkey's requests a second (${ratio.toFixed(2)})`, ratio >= 2)
  target('at most 5 ms added', median(ours.p50) <= 5)
}
