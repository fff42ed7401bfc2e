import { describe, expect, it } from 'vitest'
import { forecast, total } from '../../../shared/money/forecast.ts'
import { Purse } from '../../../shared/money/purse.ts'
import { costOfTask, mixedLengths } from '../../support/real-size.ts'
import { simulate } from './simulate.ts'

const SEEDS = [1, 2, 3, 4, 5, 6]
const needOf = (lengths) => total(lengths.map(costOfTask))

describe('finishing first', () => {
  it.each(SEEDS)(
    'finishes at least four of eight equal tasks on $10, and uses 90% of it (seed %i)',
    (seed) => {
      const { finished, spent } = simulate(Array(8).fill(45), 10, { seed })
      expect(finished).toBeGreaterThanOrEqual(4)
      expect(spent).toSatisfy((usd) => usd >= 9 && usd <= 10)
    },
  )

  it.each(SEEDS)('holds nothing back with twice the money that all need (seed %i)', (seed) => {
    for (const lengths of [Array(8).fill(45), mixedLengths(seed, 16)]) {
      const [free, capped] = [1e6, 2 * needOf(lengths)].map((ceiling) => simulate(lengths, ceiling, { seed }))
      expect(capped.finished).toBe(lengths.length)
      expect(capped.steps).toBeLessThanOrEqual(1.1 * free.steps)
    }
  })

  it.each([
    ['no history', 0, 0.6],
    ['a history', 20, 0.7],
  ])('finishes most of what the best choice would, with mixed lengths and %s', (_, earlier, share) => {
    const runs = SEEDS.flatMap((seed) => {
      const [lengths, history] = [mixedLengths(seed, 16), mixedLengths(-seed, earlier)]
      return [0.4, 0.6, 0.8].map((part) => simulate(lengths, part * needOf(lengths), { seed, history }))
    })
    const sum = (key) => total(runs.map((run) => run[key]))
    expect(sum('finished') / sum('best')).toBeGreaterThanOrEqual(share)
  })

  it('keeps the money for a higher priority, then for what others wait for, then for what is nearest its end', () => {
    const running = [
      { id: 'young', spent: 1 },
      { id: 'old', spent: 2 },
      { id: 'awaited', spent: 1, isAwaited: true },
      { id: 'urgent', spent: 1, priority: 1 },
    ].map((more) => ({
      kind: more.id,
      accountId: 'own',
      priority: 0,
      isAwaited: false,
      isRunning: true,
      ...more,
    }))
    const unfunded = (left) => new Purse(left, running, [], []).listUnfunded().map(({ id }) => id)
    expect([5, 4, 0].map(unfunded)).toEqual([[], ['old', 'young'], ['awaited', 'old', 'young']])
  })

  it('runs fewer at once when those that have yet to begin make the money short', () => {
    const task = { kind: 'task', accountId: 'own', priority: 0, isAwaited: false, isRunning: true, spent: 1 }
    const running = ['a', 'b', 'c', 'd'].map((id) => ({ ...task, id }))
    const countUnfunded = (n) => new Purse(6, running, [], [{ ...task, n }]).listUnfunded().length
    expect([0, 1, 2].map(countUnfunded)).toEqual([0, 0, 1])
  })
})

describe('a forecast', () => {
  const pastOf = (lengths) => lengths.map((turns) => ({ kind: 'task', cost: 1e9 * costOfTask(turns) }))

  it('holds the true cost about nine times in ten', () => {
    const hits = Array.from({ length: 200 }, (_, seed) => {
      const { lowUsd, highUsd } = forecast(Array(10).fill('task'), pastOf(mixedLengths(-1 - seed, 10)), 100)
      const usd = needOf(mixedLengths(seed, 10))
      return usd >= lowUsd && usd <= highUsd && highUsd < 3 * lowUsd
    })
    expect(hits.filter(Boolean).length).toBeGreaterThan(160)
  })

  it('says how many tasks the ceiling pays for, and nothing without tasks of their kind', () => {
    expect(forecast(Array(8).fill('task'), pastOf([45, 45]), 10)).toMatchObject({
      basedOn: 2,
      likelyToFinish: 6,
    })
    expect(forecast(['other'], pastOf([45]), 10)).toBeNull()
  })
})
