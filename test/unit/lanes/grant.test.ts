import { describe, expect, it } from 'vitest'
import { FairQueue } from '../../../api/gateway/fair-queue.ts'
import { announce } from '../../../api/gateway/lanes.ts'
import { learn } from '../../../api/gateway/learn.ts'
import { emptyBoard } from '../../../shared/lanes/board.ts'
import { describeLane } from '../../../shared/lanes/describe.ts'
import { grant } from '../../../shared/lanes/grant.ts'
import { listKept, reopen } from '../../../shared/lanes/restart.ts'
import { PATIENCE_MS, routesOf, START } from './simulate.ts'

/** Lanes on a fake clock. `ask` gives each waiter's lane, "exhausted", or undefined while it waits. */
function lanesOf(configs) {
  const [board, routes] = [emptyBoard(), routesOf(configs)]
  const lanes = {
    board,
    routes,
    now: START,
    tickets: [],
    ask(...wanted) {
      const size = { inputTokens: 100, maxOutputTokens: 100 }
      const { now } = lanes
      const waiters = wanted.map((more) => ({
        routes,
        size,
        arrivedAt: now,
        turn: now,
        notBefore: new Map(),
        ...more,
      }))
      const { answers } = grant(board, waiters, {
        now,
        patienceMs: PATIENCE_MS,
        instance: 'mine',
        inFlight: new Map(),
      })
      lanes.tickets = [...answers.values()].flatMap(({ ticket }) => ticket ?? [])
      return waiters.map(
        (waiter) => answers.get(waiter)?.ticket?.route.lane.name ?? answers.get(waiter)?.kind,
      )
    },
    report(report) {
      lanes.now += 1
      for (const ticket of lanes.tickets) {
        learn(board, ticket, report, { now: lanes.now, random: 1, patienceMs: PATIENCE_MS })
      }
    },
    fail: (fault, waitMs) =>
      lanes.report({
        kind: 'failed',
        failure: { fault, message: 'said no', waitMs, isMidReply: false },
        readings: [],
      }),
    view: () => describeLane(board, routes[0].lane, lanes.now),
  }
  return lanes
}

describe('routing', () => {
  it('overflows to the next lane, and makes a request wait only when none has room', () => {
    const lanes = lanesOf([{ limits: { requestsPerMinute: 2 } }, { limits: { concurrency: 1 } }])
    expect(lanes.ask({}, {}, {}, {})).toEqual(['lane0', 'lane0', 'lane1', undefined])
  })

  it('passes over a lane that the request does not fit', () => {
    const small = { models: { m: { inputUsdPerMTok: 0, outputUsdPerMTok: 0, contextTokens: 1000 } } }
    const lanes = lanesOf([small, { limits: { tokensPerMinute: 2000 } }, {}])
    const sized = (inputTokens) => ({ size: { inputTokens, maxOutputTokens: 100 } })
    expect(lanes.ask(sized(500), sized(1500), sized(5000))).toEqual(['lane0', 'lane1', 'lane2'])
  })

  it('gives a lane whose cap on tokens is below the output limit its chance', () => {
    const lanes = lanesOf([{ limits: { tokensPerMinute: 15_000 } }, {}])
    expect(lanes.ask({ size: { inputTokens: 10, maxOutputTokens: 16_000 } })).toEqual(['lane0'])
  })

  it('keeps a first burst on the first lane, a few at a time', () => {
    const lanes = lanesOf([{}, {}])
    expect(lanes.ask(...Array(10).fill({}))).toEqual([...Array(8).fill('lane0'), undefined, undefined])
    lanes.now += 250
    expect(lanes.ask({}, {})).toEqual(['lane0', 'lane0'])
  })

  it('does not let small requests starve a large one', () => {
    const lanes = lanesOf([{ limits: { tokensPerMinute: 1000 } }])
    expect(lanes.ask({}, { size: { inputTokens: 800, maxOutputTokens: 100 } }, {})).toEqual([
      'lane0',
      undefined,
      undefined,
    ])
  })

  it("counts another instance's requests and earlier turn, until it is dead", () => {
    for (const entry of [
      { loads: { 'lane lane0': { inFlight: 1, waiting: 0, queuedSince: null } }, claims: {} },
      { loads: {}, claims: { 'lane0: m': START - 1000 } },
    ]) {
      const lanes = lanesOf([{ limits: { concurrency: 1 } }])
      announce(lanes.board, 'other', { seenAt: START, ...entry })
      expect(lanes.ask({})).toEqual([undefined])
      lanes.now += 6000
      expect(lanes.ask({})).toEqual(['lane0'])
    }
  })
})

describe('a failing lane', () => {
  it('is left alone for its Retry-After and a little more', () => {
    const lanes = lanesOf([{}])
    lanes.ask({})
    lanes.fail('throttled', 7000)
    lanes.now += 7000
    expect([lanes.ask({}), lanes.view().state]).toEqual([[undefined], 'throttled'])
    lanes.now += 400
    expect(lanes.ask({})).toEqual(['lane0'])
  })

  it('goes out after three errors, and is brought back by a single probe', () => {
    const lanes = lanesOf([{}])
    lanes.ask({}, {}, {})
    lanes.fail('overloaded')
    expect([lanes.ask({}), lanes.view().state]).toEqual([[undefined], 'out'])
    lanes.now += 1000
    expect([lanes.ask({}, {}), lanes.view().state]).toEqual([['lane0', undefined], 'probing'])
    lanes.report({ kind: 'accepted', readings: [] })
    expect([lanes.ask({}, {}), lanes.view().state]).toEqual([['lane0', 'lane0'], 'ready'])
  })

  it('is probed ever more rarely, and given up on after the configured wait', () => {
    const lanes = lanesOf([{}])
    let probes = 0
    for (let answer; answer !== 'exhausted' && lanes.now < START + 600_000; lanes.now += 100) {
      ;[answer] = lanes.ask({})
      if (answer === 'lane0') probes += 1
      lanes.fail('unreachable')
    }
    expect(probes).toBeLessThan(15)
    expect(lanes.now - START).toBeGreaterThan(PATIENCE_MS / 2)
    expect(lanes.now - START).toBeLessThan(PATIENCE_MS)
  })

  it('with a bad key is given up on at once, but asked again for a person and after a restart', () => {
    const lanes = lanesOf([{ apiKeyEnv: 'SOME_KEY' }])
    lanes.ask({})
    lanes.fail('bad_key')
    lanes.now += 1500
    expect(lanes.ask({})).toEqual(['exhausted'])
    expect(lanes.view().problems[0].message).toBe('The lane "lane0" said no. Check the key in SOME_KEY.')
    expect(lanes.ask({ isAttended: true })).toEqual(['lane0'])
    lanes.fail('bad_key')
    reopen(lanes.board, new Map([[lanes.routes[0], 'settings']]), {}, lanes.now)
    expect(lanes.ask({})).toEqual(['lane0'])
  })

  it('stays out, with its cause, however long nobody asks it', () => {
    const lanes = lanesOf([{}])
    lanes.ask({})
    lanes.fail('bad_key')
    lanes.now += 24 * 3_600_000
    expect(lanes.view()).toMatchObject({ state: 'out', problems: [{ fault: 'bad_key' }] })
    expect(lanes.ask({})).toEqual(['lane0'])
    lanes.report({ kind: 'accepted', readings: [] })
    expect(lanes.view()).toMatchObject({ state: 'ready', problems: [] })
  })

  it.each([
    ['the same settings', 'exhausted'],
    ['a new key', 'lane0'],
  ])('keeps a stated reset without Redis only under the same settings: %s', (settings, answer) => {
    const [before, after] = [lanesOf([{}]), lanesOf([{}])]
    before.ask({})
    before.fail('throttled', 3_600_000)
    const kept = listKept(before.board, new Map([[before.routes[0], 'the same settings']]))
    reopen(after.board, new Map([[after.routes[0], settings]]), kept, after.now)
    expect(after.ask({})).toEqual([answer])
  })
})

it('serves chat first, and then each dispatch in turn', () => {
  const queue = new FairQueue()
  for (const id of ['a1', 'a2', 'a3', 'b1', 'b2', 'chat']) {
    queue.add({ id, line: id.replace(/\d/, '') }, START)
  }
  const served = []
  while (!queue.isEmpty) {
    const [next] = queue.inOrder(START)
    queue.remove(next, START)
    served.push(next.id)
  }
  expect(served).toEqual(['chat', 'a1', 'b1', 'a2', 'b2', 'a3'])
})
