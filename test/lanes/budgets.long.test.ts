import { describe, expect, it } from 'vitest'
import { describeLane } from '../../shared/lanes/describe.ts'
import { rateLimit } from '../support/limiters.ts'
import { START, simulate } from '../unit/lanes/simulate.ts'

const SCALES = [
  { limits: [20, 30, 60], windowMs: 60_000, seconds: 600 },
  { limits: [10, 20, 40], windowMs: 1000, seconds: 30 },
  { limits: [100, 200, 300], windowMs: 1000, seconds: 20 },
]
const CASES = ['bucket', 'fixed', 'sliding'].flatMap((shape) => SCALES.map((scale) => ({ shape, ...scale })))

const run = ({ shape, limits, windowMs, seconds }, more) =>
  simulate(
    limits.map((limit) => ({ shape, limit, windowMs, ...more })),
    { seconds },
  )
const between = (events, from, to) =>
  events.filter(({ at }) => at >= START + from * 1000 && at < START + to * 1000)
const budgetsOf = ({ board, routes, now }) => describeLane(board, routes[0].lane, now).budgets

describe.each(CASES)('three $shape limits of $limits per $windowMs ms', (scale) => {
  it('are used in full, with next to no 429s, when headers state them', () => {
    const { share, per100 } = run(scale, { reset: 'duration' })
    expect(share).toBeGreaterThanOrEqual(0.95)
    expect(per100).toBeLessThanOrEqual(2)
  })

  it('are mostly used, with few 429s, when nothing states them', () => {
    const { share, per100 } = run(scale, {})
    expect(share).toBeGreaterThanOrEqual(0.85)
    expect(per100).toBeLessThanOrEqual(10)
  })
})

describe('a measured budget', () => {
  const minute = { shape: 'bucket', limit: 60, windowMs: 60_000 }

  it('says what it is and where it came from', () => {
    const [stated] = budgetsOf(simulate([{ ...minute, reset: 'duration' }], { seconds: 120 }))
    expect(stated).toMatchObject({ unit: 'requests', limit: 60, windowSeconds: 60, source: 'headers' })
    const [learnt] = budgetsOf(simulate([minute], { seconds: 600 }))
    expect(learnt).toMatchObject({
      source: 'throttling',
      windowSeconds: 60,
      estimated: true,
      remaining: null,
    })
    expect(Math.abs(learnt.limit - 60)).toBeLessThan(6)
  })

  it('lets a bucket be used as it refills, and not only once it is full', () => {
    const { served } = simulate([{ ...minute, reset: 'duration' }], { seconds: 30 })
    expect(between(served, 10, 20).length).toBeGreaterThanOrEqual(9)
  })

  it('is learnt without a Retry-After too', () => {
    const { share, per100 } = run({ shape: 'fixed', ...SCALES[0] }, { retryAfter: false })
    expect(share).toBeGreaterThanOrEqual(0.85)
    expect(per100).toBeLessThanOrEqual(10)
  })

  it('follows a limit on tokens', () => {
    const limit = { shape: 'bucket', unit: 'tokens', limit: 60_000, windowMs: 60_000, reset: 'duration' }
    const { share, per100 } = simulate([limit], {
      seconds: 600,
      tokens: (random) => 300 + Math.round(random() * 1400),
    })
    expect(share).toBeGreaterThanOrEqual(0.95)
    expect(per100).toBeLessThanOrEqual(2)
  })

  it.each([
    ['rises', 10, 40],
    ['falls', 40, 10],
  ])('is found again when an unstated limit %s', (_, before, after) => {
    const [first, second] = [before, after].map((limit) =>
      rateLimit({ shape: 'bucket', limit, windowMs: 1000 }),
    )
    const provider = (tokens, now) => (now < START + 30_000 ? first : second)(tokens, now)
    const { served, throttled } = simulate([provider], { seconds: 180 })
    expect(between(served, 150, 180).length).toBeGreaterThan(0.85 * 30 * after)
    expect(between(throttled, 150, 180).length).toBeLessThan(10)
  })

  it('leaves room for what others take from the same account', () => {
    const shared = rateLimit({ ...minute, reset: 'duration' })
    let othersAt = START
    function provider(tokens, now) {
      for (; othersAt + 2000 <= now; othersAt += 2000) shared(tokens, now)
      return shared(tokens, now)
    }
    const { served, throttled } = simulate([provider], { seconds: 600 })
    expect(between(served, 300, 600).length).toBeGreaterThan(140)
    expect(throttled.length).toBeLessThan(10)
  })
})

it('takes "Retry-After: 0" as no licence to loop, and moves the work', () => {
  const never = () => ({ isAllowed: false, headers: { 'retry-after': '0' } })
  const { served, throttled } = simulate([never, { shape: 'bucket', limit: 10, windowMs: 1000 }], {
    seconds: 60,
    clients: 15,
  })
  expect(throttled.length).toBeLessThan(40)
  expect(served.length).toBeGreaterThan(500)
})

it('is not slowed by one stray 429 on a quiet lane', () => {
  let requests = 0
  const provider = () => ({ isAllowed: ++requests !== 2, headers: {} })
  const { served } = simulate([provider], { seconds: 30, clients: 1, replyMs: 100 })
  expect(served.length).toBeGreaterThan(250)
})

describe('a configured cap', () => {
  const unlimited = () => ({ isAllowed: true, headers: {} })
  const busiestMinute = (served, amountOf) =>
    Math.max(
      ...served.map(({ at }) =>
        served
          .filter((other) => other.at >= at && other.at < at + 60_000)
          .reduce((sum, each) => sum + amountOf(each), 0),
      ),
    )

  it('on requests is met and never passed', () => {
    const { served } = simulate([unlimited], { seconds: 300, caps: { requestsPerMinute: 20 } })
    expect([busiestMinute(served, () => 1), served.length]).toEqual([20, 100])
  })

  it('on tokens is met and never passed', () => {
    const { served } = simulate([unlimited], { seconds: 300, caps: { tokensPerMinute: 20_000 } })
    expect(busiestMinute(served, ({ tokens }) => tokens)).toBe(20_000)
  })

  it('for the day takes the lane out until midnight UTC', () => {
    const { served, board, routes, now } = simulate([unlimited], {
      seconds: 60,
      caps: { requestsPerDay: 50 },
    })
    expect(served).toHaveLength(50)
    expect(describeLane(board, routes[0].lane, now)).toMatchObject({
      state: 'out',
      nextResetAt: '2030-01-02T00:00:00.000Z',
      budgets: [{ source: 'config', limit: 50, remaining: 0 }],
    })
  })
})
