import assert from 'node:assert/strict'
import { startFleet } from '../test/support/project.ts'
import { median, RUNS, spread, target } from './figures.ts'
import { lanesAt, load, startServer } from './load/load.ts'
import { startPortkey, straightTo } from './load/portkey.ts'
import { requestOf, WIRES } from './load/requests.ts'

const SECONDS = 3
const STEPS = [0, 58]

export async function gateway() {
  console.log('gateway: streamed requests through Oxfleet, Portkey and a bare Node proxy')
  const provider = await startServer('provider.ts', '[]')
  const proxy = await startServer('bare-proxy.ts', provider.url)
  const fleet = await startFleet({ config: { lanes: lanesAt(provider.url, 1) } })
  const portkey = await startPortkey()
  try {
    for (const steps of STEPS)
      for (const wire of WIRES)
        await compare(wire, requestOf(wire, steps), provider.url, [
          { name: 'Oxfleet', url: fleet.api.url },
          { name: 'Portkey', url: portkey.url, headers: straightTo(`${provider.url}/0/v1`, wire) },
          { name: 'bare proxy', url: proxy.url },
        ])
  } finally {
    await fleet.close()
    await portkey.stop()
    proxy.stop()
    provider.stop()
  }
}

async function compare(wire, request, providerUrl, contenders) {
  const ways = contenders.map((way) => ({ ...way, request, perSecond: [], p50: [] }))
  for (const way of ways) await load([way.url], 64, SECONDS, { ...way, drains: true })
  for (let run = 0; run < RUNS; run++) {
    const direct = await load([providerUrl], 1, 0.5, { request })
    for (const way of ways) {
      const alone = await load([way.url], 1, 1, { ...way, drains: true })
      const busy = await load([way.url], 64, SECONDS, { ...way, drains: true })
      assert.deepEqual([...alone.errors, ...busy.errors].slice(0, 1), [])
      way.perSecond.push(busy.perSecond)
      way.p50.push(alone.p50 - direct.p50)
    }
  }
  console.log(`  ${wire}, ${Math.round(request.bytes / 1000)} KB`)
  for (const { name, perSecond, p50 } of ways)
    console.log(
      `    ${name}: ${spread(perSecond, 'requests/s', 0)} on 64 connections, ${spread(p50, 'ms', 1)} added on one`,
    )
  const [ours, theirs] = ways.map(({ perSecond }) => median(perSecond))
  target(`2.4 times Portkey's requests a second (${(ours / theirs).toFixed(2)})`, ours >= 2.4 * theirs)
}
