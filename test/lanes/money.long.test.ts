import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { afterAll, expect, it } from 'vitest'
import { startRealSizeFleet, tasksOf } from '../support/real-size-fleet.ts'
import { makeRepository } from '../support/repository.ts'

const { fleet, provider, spend, close } = await startRealSizeFleet()
const { api } = fleet
afterAll(close)

const SLOW = 900_000
const previewOf = (request) =>
  api.post('/chat/dispatches/preview', { repository: fleet.repo.path, ...request })

it('finishes four of eight tasks of real size on $10, says what the rest need, and forecasts the next', {
  timeout: SLOW,
}, async () => {
  const request = { tasks: tasksOf(Array(8).fill(45)), costCeilingUsd: 10 }
  expect((await previewOf(request)).forecast).toBeNull()
  const { id, children, finished, billUsd, dispatch } = await spend(request)
  expect(finished).toBeGreaterThanOrEqual(4)
  expect(billUsd).toSatisfy((usd) => usd >= 9 && usd <= 10)
  expect([dispatch.state, dispatch.chargedUsd]).toEqual(['quota-blocked', expect.closeTo(billUsd, 6)])

  const blocked = children.find(({ state }) => state === 'quota-blocked')
  const events = await api.events(`/chat/dispatches/${id}/events?follow=false`)
  expect(events.map(({ data }) => data.blockedBy?.resource)).toContain('finishing_first')

  const { forecast } = await previewOf(request)
  expect(forecast).toMatchObject({ basedOn: finished, likelyToFinish: expect.toBeOneOf([5, 6]) })
  expect([forecast.lowUsd < 12.8, forecast.highUsd > 12.8]).toEqual([true, true])
  await writeFile(
    join(fleet.folder, 'tasks.json'),
    JSON.stringify({ ...request, repository: fleet.repo.path }),
  )
  expect((await fleet.cli('run', 'tasks.json', '--dry-run')).stdout).toMatch(
    /Cost: an estimated \$[\d.]+ to \$[\d.]+, going by \d earlier tasks here. The ceiling is likely to finish about \d of 8 tasks/,
  )

  const said = Number(/needs about \$([\d.]+) more/.exec(blocked.blockedBy.message)[1])
  const before = provider.billUsd
  await api.patch(id, { costCeilingUsd: 100 })
  expect((await api.finished(id)).dispatch.counts.completed).toBe(8)
  const needed = billUsd + provider.billUsd - before - 10
  expect(said / needed).toSatisfy((ratio) => ratio > 0.6 && ratio < 1.6)
  expect(provider.faults).toEqual([])
})

it('stops no task with twice the money that all need', { timeout: SLOW }, async () => {
  const repository = makeRepository(join(fleet.folder, 'plenty')).path
  const { children } = await spend({
    repository,
    tasks: tasksOf(Array(4).fill(45)),
    costCeilingUsd: 2 * 4 * 1.61,
  })
  expect(children.map(({ state, generation }) => [state, generation])).toEqual(
    Array(4).fill(['completed', 1]),
  )
})

it('charges little more than the bill, and never less, when one stream in 20 breaks', {
  timeout: SLOW,
}, async () => {
  const repository = makeRepository(join(fleet.folder, 'breaking')).path
  const { finished, billUsd, dispatch } = await spend(
    { repository, tasks: tasksOf(Array(4).fill(45)), costCeilingUsd: 10 },
    (n) => ({ before: n % 20 === 0 ? 'break' : undefined }),
  )
  expect(finished).toBeGreaterThanOrEqual(3)
  expect(dispatch.chargedUsd / billUsd).toSatisfy((ratio) => ratio > 1 && ratio <= 1.5)
  expect(dispatch.usage.estimated).toBe(true)
})
