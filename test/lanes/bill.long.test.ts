import { afterAll, expect, it } from 'vitest'
import { seeded } from '../chaos/random.ts'
import { startCluster } from '../support/cluster.ts'
import { startStandIn } from '../support/providers/stand-in.ts'
import { sonnetLane, takeTurn, tasksOf } from '../support/real-size-fleet.ts'
import { never, until } from '../support/until.ts'

const provider = await startStandIn('anthropic')
const cluster = await startCluster({
  config: { model: 'sonnet', lanes: [sonnetLane(provider, { silenceSeconds: 2 })] },
})
const { api } = cluster
afterAll(() => cluster.close().then(provider.stop))

const HOUR = 3_600_000
let clock = 0
provider.now = () => clock

it.each([1, 2, 3])(
  'never lets the bill pass the ceiling, through breaks, kills and cache misses (seed %i)',
  async (seed) => {
    const { next, between, pick } = seeded(seed, 'bill')
    const [ceiling, before] = [between(2, 4), provider.billUsd]
    const killAt = Math.floor(between(10, 30))
    let [requests, restarted] = [0, undefined]
    provider.script = (request) => {
      provider.requests.length = 0
      if (next() < 0.2) clock += HOUR
      if (++requests === killAt) restarted = cluster.apis[0].stop('SIGKILL').then(cluster.apis[0].start)
      // A model may use much or all of its output limit.
      const text = next() < 0.1 ? 'word '.repeat(pick([0, 2000, 20_000, 40_000])) : undefined
      const mishap = next() < 0.15 ? pick(['break', 'error', never]) : undefined
      return { text, ...(mishap !== 'error' && takeTurn(request)), before: mishap }
    }
    const { id } = await api.dispatch({
      tasks: tasksOf(Array(4).fill(45)),
      concurrency: 4,
      costCeilingUsd: ceiling,
    })
    await api.childrenWhen(id, (all) =>
      all.every(({ state, blockedBy }) => state === 'failed' || blockedBy?.resource === 'dispatch_cost'),
    )
    await restarted
    const { chargedUsd } = await until(() =>
      api.receipt(id).then((receipt) => receipt.usage.heldUsd === 0 && receipt),
    )
    const billUsd = provider.billUsd - before
    expect(requests).toBeGreaterThan(killAt / 2)
    expect(billUsd).toBeLessThanOrEqual(chargedUsd + 1e-6)
    expect(chargedUsd).toBeLessThanOrEqual(ceiling)
    await api.post(`/chat/dispatches/${id}/cancel`)
  },
)
