import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { sh } from '../support/api.ts'
import { refusal, startCompute } from '../support/cloud/compute.ts'
import { startCloudFleet } from '../support/cloud/fleet.ts'
import { startRegistry } from '../support/cloud/registry.ts'
import { turns, write } from '../support/provider.ts'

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

describe('oxfleet doctor', () => {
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

  it('fails when none fits, and when Google refuses the token', async () => {
    compute.others = { IN_USE_ADDRESSES: 100 }
    const full = await fleet.cli('doctor')
    expect([full.code, full.stdout]).toEqual([1, expect.stringContaining('IN_USE_ADDRESSES binds')])
    const refused = await fleet.start(['doctor', '--json'], { TEST_GOOGLE_TOKEN: 'wrong' }).ended
    expect(JSON.parse(refused.stdout).findings.filter(({ isFine }) => !isFine)).toContainEqual({
      part: 'Pool cloud in us-central1',
      isFine: false,
      text: expect.stringContaining('invalid authentication'),
    })
  })
})
