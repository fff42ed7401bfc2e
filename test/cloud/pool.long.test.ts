import { writeFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest'
import { resolveConfig } from '../../cli/input/resolve-config.ts'
import { FIRST_PAID_SECONDS } from '../../shared/cloud/price.ts'
import { hangUp, listen } from '../../shared/http/server.ts'
import { toInstanceSpec } from '../../workers/provisioning/pools/gce/instance-spec.ts'
import { startupScript } from '../../workers/provisioning/pools/gce/scripts.ts'
import { sh } from '../support/api.ts'
import { findInvalidField } from '../support/cloud/check-instance.ts'
import { refusal, startCompute } from '../support/cloud/compute.ts'
import { startCloudFleet } from '../support/cloud/fleet.ts'
import { startRegistry } from '../support/cloud/registry.ts'
import { bootVm } from '../support/cloud/vm.ts'
import { steadyPort } from '../support/cluster.ts'
import { turns, write } from '../support/provider.ts'
import { until } from '../support/until.ts'
import { itStopsWhenUnpaid } from './paid-time.ts'

let fleet, api, compute
beforeAll(async () => {
  fleet = await startCloudFleet(startCompute, {
    pool: { slots: 3, headroom: { CPUS: 4 }, setup: ['echo "set up, it\'s $((1 + 1))"'] },
  })
  ;({ api, cloud: compute } = fleet)
})
afterAll(() => fleet.close())

it('installs OpenCode on a VM, and runs as many harnesses there as it has slots', async () => {
  const registry = await startRegistry()
  onTestFinished(registry.stop)
  compute.image = { registry: registry.url }
  fleet.provider.script = turns(write('hello.txt', 'From a VM'))
  const { children } = await api.run({ tasks: ['a', 'b', 'c'].map((id) => ({ id, prompt: 'Greet.' })) })
  expect(children.map((child) => fleet.repo.read(child, 'hello.txt'))).toEqual(Array(3).fill('From a VM'))
  expect([compute.made.length, registry.downloads]).toEqual([1, 1])
  expect(compute.made[0].vm.console).toContain("set up, it's 2")
  expect(JSON.stringify(compute.made[0].metadata)).not.toMatch(/set up, it|oxj_[\da-f-]{36}_[\da-f]/)
  await fleet.assertNothingLeaks()
})

it("says in Google's words why a VM is refused, and charges nothing for it", async () => {
  compute.reset()
  const words = "The resource 'projects/acme/global/images/gone' was not found"
  compute.before = ({ isInsert }) => (isInsert ? refusal(404, 'notFound', words) : undefined)
  const { id } = await api.dispatch({ tasks: [sh('work', 'touch done')] })
  await api.childrenWhen(id, ([child]) => child.blockedBy?.message.includes(words))
  await api.post(`/chat/dispatches/${id}/cancel`)
  await fleet.assertNothingLeaks()
  expect((await api.receipt(id)).chargedUsd).toBe(0)
})

it('says at once that no VM can join while its console may not be read', async () => {
  compute.reset()
  compute.before = ({ path }) => (path?.endsWith('serialPort') ? refusal(403, 'forbidden', 'No.') : undefined)
  const { id } = await api.dispatch({ tasks: [sh('work', 'touch done')] })
  const [child] = await api.childrenWhen(id, ([child]) => child.blockedBy?.message.includes('serial console'))
  expect(child.blockedBy).toMatchObject({ resource: 'cloud_refused', retryAt: null })
  await api.post(`/chat/dispatches/${id}/cancel`)
  await fleet.assertNothingLeaks()
})

it('says on its console, before it stops, that a VM cannot reach the API', async () => {
  const script = startupScript('id', `http://127.0.0.1:${await steadyPort()}`, [])
  const vm = await bootVm({
    'startup-script': script.replace(`+ ${FIRST_PAID_SECONDS})`, '+ 5)'),
    'shutdown-script': '',
  })
  onTestFinished(vm.destroy)
  await vm.poweredOff
  expect(vm.console).toMatch(/oxfleet: the start-up script failed to reach http.*curl: \(7\)/)
})

describe('a VM that is not paid for', () => {
  beforeEach(() => void compute.reset())
  afterEach(() => fleet.assertNothingLeaks())
  const hasStopped = (_, instance) => instance.status === 'TERMINATED'
  const hasWarned = (_, instance) => instance.vm.console.includes('the VM stops in')
  itStopsWhenUnpaid(() => fleet, { hasWarned, hasStopped })

  it('stops though it never ran a host', async () => {
    const silent = createServer(() => {})
    onTestFinished(() => hangUp(silent))
    compute.image = { registry: await listen(silent) }
    const { id } = await api.dispatch({ tasks: [sh('work', 'touch done')] })
    await until(() => compute.made[0]?.vm?.console.includes('set up'))
    await fleet.workers[0].stop('SIGKILL')
    await fleet.age('5 minutes')
    await until(() => hasStopped(compute, compute.made[0]))
    await api.post(`/chat/dispatches/${id}/cancel`)
    await fleet.workers[0].start()
    expect(compute.made[0].vm.console).not.toContain('the host is ready')
  })
})

describe.each(['n4-standard-2', 'c4a-standard-2'])('a pool of %s', (machineType) => {
  it('gets an image and a disk that Google accepts for it', () => {
    const config = { publicUrl: api.url, pools: [compute.pool({ machineType })] }
    const [machine, installation] = [
      { id: 'a', name: 'a', zone: 'us-central1-a' },
      { id: 'b', ...config },
    ]
    const spec = toInstanceSpec(resolveConfig(config, {}).pools[0], machine, installation)
    expect(findInvalidField(spec, machine.zone)).toBeUndefined()
  })
})

describe('oxfleet doctor', () => {
  async function examine(pool) {
    const config = { publicUrl: api.url, pools: [compute.pool(pool)] }
    await writeFile(join(fleet.folder, 'other.yaml'), JSON.stringify(config))
    return (await fleet.start(['doctor', '--config', 'other.yaml']).ended).stdout
  }

  it.each([
    [
      { image: 'projects/debian-cloud/global/images/family/debian-13-arm64' },
      'is for ARM64, and e2-standard-2 is not',
    ],
    [{ image: 'gone' }, "images/gone' was not found"],
    [{ machineType: 'n4-standard-2', diskType: 'pd-ssd' }, 'cannot have a pd-ssd disk'],
  ])('fails on %j, which every insert would', async (pool, words) => {
    expect(await examine(pool)).toMatch(new RegExp(`FAIL Pool cloud: VMs\\n.*${words}`))
  })

  it('prints the quota, and how many VMs fit beside others and the headroom', async () => {
    compute.reset()
    compute.others = { CPUS: 86 }
    const { stdout } = await fleet.cli('doctor')
    expect(stdout).toContain('Room for 5 more VMs, with 15 slots; CPUS binds.')
    expect(stdout).toMatch(/CPUS +us-central1 +100 +86 +4 +2 +5\n/)
    expect(stdout).toMatch(/ok +publicUrl\n +The API answers/)
    expect(stdout).toMatch(/FAIL Pool cloud: VMs\n.*debian-13-trixie.* fits, but .* leads to the VM itself/)
    expect(compute.made).toEqual([])
  })

  it('warns when none fits, and fails when none could and when Google refuses the token', async () => {
    compute.others = { IN_USE_ADDRESSES: 100 }
    const full = await fleet.cli('doctor')
    expect(full.stdout).toMatch(/ok +Pool cloud in us-central1\n +Warning: .*IN_USE_ADDRESSES binds/)
    compute.limits.INSTANCES = 0
    expect((await fleet.cli('doctor')).stdout).toContain('FAIL Pool cloud in us-central1')
    const refused = await fleet.start(['doctor', '--json'], { TEST_GOOGLE_TOKEN: 'wrong' }).ended
    expect(JSON.parse(refused.stdout).findings.filter(({ isFine }) => !isFine)).toContainEqual({
      part: 'Pool cloud in us-central1',
      isFine: false,
      text: expect.stringContaining('invalid authentication'),
    })
  })
})
