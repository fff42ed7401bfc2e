import { expect, it } from 'vitest'
import { Journey } from '../../../api/gateway/journey.ts'
import { routesOf } from './simulate.ts'

const [route] = routesOf([{}])
const failed = { status: 500, failure: { fault: 'overloaded', message: 'answered 500: Oops' } }

it('gives up on a request that always fails while its lane serves others, but not because the lane is down', () => {
  const [poisoned, stranded] = [new Journey([route], 'm'), new Journey([route], 'm')]
  for (let now = 1000; now < 20_000; now += 1000) {
    poisoned.fail(route, failed, now, now - 1)
    stranded.fail(route, failed, now, 0)
  }
  expect([poisoned.routes, poisoned.obstacle.message]).toEqual([[], 'The lane "lane0" answered 500: Oops'])
  expect([stranded.routes, stranded.obstacle]).toEqual([[route], undefined])
})

it('sends a request that is throttled again and again to the back of its line', () => {
  const journey = new Journey([route], 'm')
  const turns = [1, 2, 3, 4].map(() => {
    journey.fail(route, { status: 429, failure: { fault: 'throttled' } }, 0, 0)
    return journey.isOwedTurn
  })
  expect(turns).toEqual([true, true, true, false])
  expect(journey.notBefore.get(route.key)).toBeGreaterThan(0)
})
