import { afterAll, beforeAll, expect, it } from 'vitest'
import { startFleet } from '../support/project.ts'
import { bash, turns } from '../support/provider.ts'
import { gate } from '../support/until.ts'

let fleet
beforeAll(async () => {
  fleet = await startFleet({ config: { pools: [{ name: 'local', kind: 'local', slots: 2 }] } })
})
afterAll(() => fleet.close())

it('ramps inside one dispatch, measures each step, and names what binds', async () => {
  // The first two harnesses of each step wait for each other, so that they overlap however slow the machine is.
  const gates = [gate(), gate()]
  let arrived = 0
  fleet.provider.script = async (request) => {
    if (request.turn === 1) {
      const { open, opened } = gates[Number(++arrived > 2)]
      if (arrived % 2 === 0) open()
      await opened
    }
    return turns(bash('sleep 1.5'))(request)
  }
  const { code, stdout } = await fleet.cli('prove', '--steps', '2,3', '--json')
  const { steps, sustained, binding, dispatchId } = JSON.parse(stdout)
  expect(steps).toMatchObject([
    {
      harnesses: 2,
      completed: 2,
      concurrent: 2,
      requests: 4,
      costUsd: 0.00044,
      duplicated: 0,
      isSustained: true,
    },
    { harnesses: 3, completed: 3, concurrent: 2, requests: 6, throttled: 0, isSustained: false },
  ])
  expect({ code, sustained, binding }).toMatchObject({
    code: 1,
    sustained: 2,
    binding: { resource: 'host_slots' },
  })
  expect((await fleet.api.get('/chat/dispatches')).items).toMatchObject([
    { id: dispatchId, costCeilingUsd: 1 },
  ])
})

it('stops at its ceiling, and leaves nothing open', async () => {
  const { code, stdout } = await fleet.cli('prove', '--steps', '1,2', '--cost-ceiling', '0.0001')
  expect([code, stdout]).toEqual([3, expect.stringMatching(/concurrency: 0\.\nWhat binds: cost_ceiling/)])
  expect((await fleet.api.get('/chat/dispatches')).items[0].state).toBe('cancelled')
})

it('raises no budget, and names each that is too low', async () => {
  const [low, falling] = [
    await fleet.cli('prove', '--steps', '4,40'),
    await fleet.cli('prove', '--steps', '8,4'),
  ]
  expect([low.code, falling.code]).toEqual([2, 2])
  expect(low.stderr).toMatch(/budgets.chatConcurrencyMax is 8, and budgets.computersPerChat is 30\./)
  expect(falling.stderr).toMatch(/rising numbers/)
})
