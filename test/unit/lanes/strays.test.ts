import { describe, expect, it } from 'vitest'
import { mean } from '../../../shared/money/forecast.ts'
import { seeded } from '../../chaos/random.ts'
import { rateLimit } from '../../support/limiters.ts'
import { simulate } from './simulate.ts'

const SEEDS = [1, 2, 3, 4, 5]
const unlimited = () => ({ isAllowed: true, headers: {} })
function refusingAtRandom(seed, headers, provider = unlimited) {
  const { next } = seeded(seed, 'strays')
  return (tokens, now) => (next() < 1 / 20 ? { isAllowed: false, headers } : provider(tokens, now))
}

describe('a lane that answers 429 to one request in 20, at random', () => {
  it.each([
    [1, {}],
    [8, { 'retry-after': '1' }],
    [32, {}],
  ])("serves %i callers 85% of a clean lane's requests over seven minutes, given %o", (clients, headers) => {
    const served = (provider) => simulate([provider], { seconds: 420, clients, replyMs: 2000 }).served.length
    const clean = served(unlimited)
    for (const seed of SEEDS)
      expect(served(refusingAtRandom(seed, headers)) / clean).toBeGreaterThanOrEqual(0.85)
  })

  it('does not slow without end when it has a real limit too', () => {
    const shares = SEEDS.map((seed) => {
      const limit = rateLimit({ shape: 'bucket', limit: 300, windowMs: 60_000 })
      const options = { seconds: 420, clients: 16, replyMs: 1000 }
      return simulate([refusingAtRandom(seed, {}, limit)], options).served.length / (300 * 7)
    })
    expect(mean(shares)).toBeGreaterThan(0.6)
  })
})
