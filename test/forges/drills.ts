import assert from 'node:assert/strict'
import { resolveConfig } from '../../cli/input/resolve-config.ts'
import { listForges } from '../../shared/config/repositories.ts'
import { isFinal } from '../support/api.ts'
import { addIssues, backlogOf, startForgeFleet, story } from '../support/forges/fleet.ts'
import { spoilSome } from '../support/forges/github-habits.ts'
import { makeMeter } from '../support/forges/github-meter.ts'
import { until } from '../support/until.ts'

// The tests run these small, and `npm run drill` at full size.

async function assertWorkedOnce(repository, numbers) {
  const closes = (await repository.pulls()).map(({ body }) => Number(/^Closes #(\d+)/.exec(body)[1]))
  assert.deepEqual(
    closes.sort((a, b) => a - b),
    numbers,
  )
  assert.deepEqual(await repository.claimed(), numbers)
  for (const number of numbers) assert.deepEqual(await story(repository, number), ['claimed', 'closeout'])
}

async function finish({ api }, id) {
  await until(async () => isFinal(await api.receipt(id)), { timeoutMs: 900_000, everyMs: 500 })
  const ended = await api.finished(id)
  assert.equal(ended.dispatch.state, 'completed')
  assert.deepEqual((await api.get('/fleet/audit')).differences, [])
  return ended
}

/** Two installations, each with a database of its own, are given one backlog at the same moment. */
export async function raceInstallations(forge, issues) {
  const repository = await forge.makeRepository()
  const numbers = await addIssues(repository, issues)
  const fleets = await Promise.all(
    [1, 2].map(() => startForgeFleet(forge, { settings: { pollSeconds: 30 } })),
  )
  try {
    const ends = await Promise.all(
      fleets.map(async (fleet) => finish(fleet, (await fleet.api.dispatch(backlogOf(repository))).id)),
    )
    const worked = ends.flatMap(({ children }) => children.map(({ issue }) => issue.number))
    assert.deepEqual(
      worked.sort((a, b) => a - b),
      numbers,
    )
    await assertWorkedOnce(repository, numbers)
    const events = await Promise.all(
      ends.map(({ dispatch }, n) => fleets[n].api.events(`/chat/dispatches/${dispatch.id}/events`)),
    )
    const lostRaces = events
      .flat()
      .filter(({ type, data }) => type === 'claim.changed' && data.state === 'lost').length
    return { shares: ends.map(({ children }) => children.length), lostRaces }
  } finally {
    await Promise.all(fleets.map((fleet) => fleet.close()))
  }
}

/**
 * A backlog on a GitHub that enforces its limits, to a fine-grained token, and spoils one call in `faultEvery`. Both sides' clocks run
 * `speed` times as fast as ours. With `polls`, it then counts what the open pull requests cost while main keeps moving.
 */
export async function stayInsideLimits(github, issues, { faultEvery, polls, ...meterOptions }) {
  const { speed } = meterOptions
  const repository = await github.makeRepository()
  const numbers = await addIssues(repository, issues)
  const meter = makeMeter(meterOptions)
  Object.assign(github, { meter, lacks: ['checks=read'] })
  const [usual] = listForges(resolveConfig({ forges: [{ kind: 'github' }] }, {}))
  const hasten = (key) => [
    key,
    usual[key].map(({ writes, seconds }) => ({ writes, seconds: seconds / speed })),
  ]
  const settings = {
    ...Object.fromEntries(['writeLimits', 'pullRequestLimits', 'pushLimits'].map(hasten)),
    readsPerMinute: usual.readsPerMinute * speed,
    // Two cores cannot look at 200 pull requests that much more often as well.
    pollSeconds: usual.pollSeconds / Math.min(speed, 10),
  }
  const fleet = await startForgeFleet(github, { settings })
  try {
    const { id } = await fleet.api.dispatch(backlogOf(repository, { concurrency: 15, costCeilingUsd: 1 }))
    const faults = faultEvery && spoilSome(github, faultEvery)
    await finish(fleet, id)
    Object.assign(github, { spoil: undefined, rejectPush: undefined })
    await assertWorkedOnce(repository, numbers)
    const { counted, free, writes, fullestHour } = meter
    const openPerHour =
      polls && (await countWhileOpen(fleet, github, repository, polls, 3600 / usual.pollSeconds))
    assert.deepEqual([...meter.refused, ...github.faults], [])
    return { counted, free, writes, fullestHour, faults, openPerHour }
  } finally {
    await fleet.close()
  }
}

/** The requests that would count in an hour, with a watch on and a push to main in each poll. */
async function countWhileOpen({ api }, github, repository, polls, pollsPerHour) {
  const looks = () => github.calls.filter(({ name }) => name === 'GET /issues/comments').length
  async function pass(count) {
    for (let n = 0, before = looks(); n < count; n++) {
      await repository.push('main', { moving: String(Math.random()) })
      await until(() => looks() > before + n)
    }
  }
  await api.post('/watches', { dispatch: backlogOf(repository) })
  // Each pull request has been looked at by then.
  await pass(12)
  const [counted, listings] = [github.meter.counted, github.wholeListings]
  await pass(polls)
  const perHour = (count) => Math.round((count * pollsPerHour) / polls)
  assert.ok(perHour(github.meter.counted - counted) < 2500)
  return {
    counted: perHour(github.meter.counted - counted),
    refListings: perHour(github.wholeListings - listings),
  }
}
