import { randomUUID } from 'node:crypto'
import { afterAll, beforeAll, expect, it } from 'vitest'
import { sh } from '../support/api.ts'
import { startFleet } from '../support/project.ts'
import { until } from '../support/until.ts'

const MORE_THAN_ANY_DISK = 2 ** 30
let fleet
beforeAll(async () => {
  const pools = [
    { name: 'local', kind: 'local', minFreeDiskMb: MORE_THAN_ANY_DISK },
    { name: 'office', kind: 'joined' },
  ]
  fleet = await startFleet({ config: { pools } })
})
afterAll(() => fleet.close())

it("ends a ramp that a host's shortage holds up, and names it", async () => {
  const { code, stdout } = await fleet.cli('prove', '--steps', '2', '--step-seconds', '3')
  expect([code, stdout]).toEqual([3, expect.stringMatching(/What binds: host_disk\. .*minFreeDiskMb/)])
})

it('gives a host that is short no lease, says so, and goes on once a heartbeat shows room', async () => {
  const { api } = fleet
  const { id } = await api.dispatch({ tasks: [sh('a', 'touch a')] })
  const [child] = await api.childrenWhen(id, ([child]) => child.blockedBy)
  expect(child.blockedBy).toMatchObject({
    code: 'capacity_deferred',
    resource: 'host_disk',
    needed: MORE_THAN_ANY_DISK,
  })
  const [local] = (await api.get('/fleet/hosts')).items
  expect(local.shortage.value).toBeGreaterThan(0)
  expect(local.slots).toBeGreaterThan(0)

  const vitals = { freeMemoryMb: 10, freeDiskMb: 9000, loadPerCpu: 0, cpuBusy: null }
  const host = {
    id: randomUUID(),
    replaces: null,
    name: 'small',
    machine: { memoryMb: 1800, cpus: 1 },
    sandboxProblem: null,
    vitals,
  }
  await api.post('/hosts/join', host)
  const small = async () => (await api.get('/fleet/hosts')).items.at(-1)
  const poll = (vitals) => api.post(`/hosts/${host.id}/poll`, { held: [], draining: false, vitals })
  expect((await poll(vitals)).start).toEqual([])
  expect(await small()).toMatchObject({ slots: 3, shortage: { resource: 'host_memory', value: 10 } })

  await until(async () => (await poll({ ...vitals, freeMemoryMb: 2000 })).start.length === 1)
  expect((await small()).shortage).toBe(null)
})
