import { afterEach, beforeEach, describe, expect, it } from 'vitest'
import { addIssues, backlogOf, startForgeFleet, story } from '../support/forges/fleet.ts'
import { startGitHub } from '../support/forges/github.ts'
import { until } from '../support/until.ts'
import { stayInsideLimits } from './drills.ts'

let github
beforeEach(async () => {
  github = await startGitHub()
})
afterEach(() => github.stop())

describe("a forge's limits", () => {
  it('are never passed, the primary one included, passing faults double nothing, and unchanged reads are free', async () => {
    const { counted, free } = await stayInsideLimits(github, 8, {
      speed: 1200,
      requestsPerHour: 30,
      faultEvery: 25,
    })
    expect(counted).toBeGreaterThan(60)
    expect(free).toBeGreaterThan(0)
  })

  it('pause all calls for as long as a refusal asks, across a restart, and the dispatch says so', async () => {
    const repository = await github.makeRepository()
    await addIssues(repository, 1)
    const fleet = await startForgeFleet(github)
    try {
      let refusedAt
      const early = []
      github.meter = {
        take(route, isWrite) {
          if (Date.now() < refusedAt + 8000) early.push(route)
          if (refusedAt || !isWrite) return undefined
          refusedAt = Date.now()
          throw {
            status: 403,
            headers: { 'retry-after': '8' },
            body: { message: 'You have exceeded a secondary rate limit.' },
          }
        },
      }
      const { id } = await fleet.api.dispatch(backlogOf(repository, { concurrency: 1 }))
      const blocker = await until(async () => (await fleet.api.receipt(id)).backlog.blockedBy)
      expect(blocker).toMatchObject({
        code: 'forge_unavailable',
        resource: 'forge_throttled',
        retryAt: expect.any(String),
      })
      await fleet.server.stop()
      expect((await (await fleet.up()).api.finished(id)).dispatch.state).toBe('completed')
      expect(early).toEqual([])
      expect(await story(repository, 1)).toEqual(['claimed', 'closeout'])
    } finally {
      await fleet.close()
    }
  })
})
