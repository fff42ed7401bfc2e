import assert from 'node:assert/strict'
import { resolveConfig } from '../../cli/input/resolve-config.ts'
import { listForges } from '../../shared/config/repositories.ts'
import { isFinal } from '../support/api.ts'
import { addIssues, backlogOf, startForgeFleet, story } from '../support/forges/fleet.ts'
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

/** A backlog on a GitHub that enforces its limits. Both sides' clocks run `speed` times as fast as ours. */
export async function stayInsideLimits(github, issues, meterOptions) {
  const { speed } = meterOptions
  const repository = await github.makeRepository()
  const numbers = await addIssues(repository, issues)
  const meter = makeMeter(meterOptions)
  github.meter = meter
  const { writeLimits, readsPerMinute, pollSeconds } = listForges(
    resolveConfig({ forges: [{ kind: 'github' }] }, {}),
  )[0]
  const settings = {
    writeLimits: writeLimits.map(({ writes, seconds }) => ({ writes, seconds: seconds / speed })),
    readsPerMinute: readsPerMinute * speed,
    // Two cores cannot look at 200 pull requests that much more often as well.
    pollSeconds: pollSeconds / Math.min(speed, 3),
  }
  const fleet = await startForgeFleet(github, { settings })
  try {
    await finish(
      fleet,
      (await fleet.api.dispatch(backlogOf(repository, { concurrency: 15, costCeilingUsd: 1 }))).id,
    )
    await assertWorkedOnce(repository, numbers)
    assert.deepEqual([...meter.refused, ...github.faults], [])
    const { counted, free, writes, fullestHour } = meter
    return { counted, free, writes, fullestHour }
  } finally {
    await fleet.close()
  }
}
