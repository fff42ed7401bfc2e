import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest'
import { sh } from '../support/api.ts'
import { refusal, startCompute } from '../support/cloud/compute.ts'
import { startCloudFleet } from '../support/cloud/fleet.ts'
import { gate, until } from '../support/until.ts'
import { limitVms, runUnderQuota } from './drills.ts'

let fleet, api, compute
beforeAll(async () => {
  fleet = await startCloudFleet(startCompute, { admissions: 1 })
  ;({ api, cloud: compute } = fleet)
})
afterEach(async () => {
  await fleet.assertNothingLeaks().finally(compute.reset)
})
afterAll(() => fleet.close())

const quick = (id = 'work') => sh(id, 'touch done')
const blockerOf = async (id, code) =>
  (await api.childrenWhen(id, ([child]) => child.blockedBy?.code === code))[0]
const stateOf = (id, state) => api.childrenWhen(id, ([child]) => child.state === state)
const cancel = (id) => api.post(`/chat/dispatches/${id}/cancel`).then(() => api.finished(id))
const resume = async (id) => api.finished((await api.post(`/chat/dispatches/${id}/resume`)).id)

describe('the quota broker', () => {
  it('runs 15 children on the 6 VMs that the addresses allow, with two admission workers racing', async () => {
    expect(await runUnderQuota(fleet, limitVms(fleet, 'IN_USE_ADDRESSES', 6), 15)).toEqual({
      machines: 6,
      blocked: 9,
    })
    expect(compute.made[0].spec).toMatchObject({
      scheduling: { maxRunDuration: { seconds: '14400' }, instanceTerminationAction: 'DELETE' },
      disks: [{ autoDelete: true }],
    })
    expect(compute.made[0].spec.serviceAccounts ?? []).toEqual([])
  })

  it('blocks on figures that are missing, rolls back a refusal that comes all the same, and then starts by itself', async () => {
    compute.hasNoFigures = true
    await until(
      async () => !(await api.get('/fleet/quota')).items.some(({ resource }) => resource === 'CPUS'),
    )
    const { id } = await api.dispatch({ tasks: [quick()] })
    expect(await blockerOf(id, 'quota_unknown')).toMatchObject({
      state: 'quota-blocked',
      blockedBy: { message: expect.stringContaining('no figures') },
    })
    expect(compute.made).toEqual([])

    Object.assign(compute, { hasNoFigures: false, hidden: { CPUS: 99 } })
    const { state, blockedBy } = await blockerOf(id, 'cloud_quota')
    expect([state, blockedBy]).toMatchObject([
      'quota-blocked',
      { resource: 'CPUS', scope: 'us-central1', limit: 100, needed: 2 },
    ])
    expect((await api.receipt(id)).compute.costUsd).toBe(0)
    compute.hidden = {}
    expect((await api.finished(id)).child).toMatchObject({ state: 'completed', attempt: 1 })
  })
})

describe('making a VM', () => {
  it('goes on to the next zone after a stock-out, and waits when all have one', async () => {
    compute.stockOut = ['us-central1-a', 'us-central1-b']
    const { id } = await api.dispatch({ tasks: [quick()] })
    expect((await blockerOf(id, 'cloud_capacity')).blockedBy).toMatchObject({
      resource: 'cloud_stock_out',
      retryAt: expect.any(String),
    })
    compute.stockOut = ['us-central1-a']
    expect((await api.finished(id)).dispatch.state).toBe('completed')
    expect(compute.made.map(({ zone }) => zone)).toEqual(['us-central1-b'])
  })

  it('makes one VM of inserts that are throttled, lose their answers, or lose their worker', async () => {
    let inserts = 0
    const [worker] = fleet.workers
    compute.before = ({ isInsert }) =>
      isInsert && ++inserts === 1 ? refusal(403, 'rateLimitExceeded', 'Rate Limit Exceeded') : undefined
    compute.after = async ({ isInsert }) => {
      if (isInsert && inserts === 3) await worker.stop('SIGKILL').then(worker.start)
      return isInsert && inserts === 2 ? 'drop' : undefined
    }
    const { open, tasks } = fleet.heldTasks(1)
    const { id } = await api.dispatch({ tasks })
    await stateOf(id, 'running')
    await until(() => inserts >= 4)
    const { items } = await api.get('/fleet/quota')
    expect(items.find(({ resource }) => resource === 'INSTANCES').used).toBe(1)
    open()
    expect((await api.finished(id)).dispatch.state).toBe('completed')
    expect(compute.made).toHaveLength(1)
  })

  it('gives up a VM that never joins, says what went wrong on it, and keeps the child', async () => {
    compute.image = { registry: compute.url }
    const { id } = await api.dispatch({ tasks: [quick()] })
    await until(() => compute.made[0]?.vm?.console.includes('failed while'))
    compute.image = {}
    const { child } = await api.finished(id)
    expect(child).toMatchObject({ state: 'completed', attempt: 1, generation: 2 })
    const events = await api.events(`/chat/children/${child.id}/events`)
    expect(events.map(({ data }) => data.blockedBy?.message)).toContain(
      'A VM did not join: the start-up script failed while installing OpenCode.',
    )
  })

  it('waits longer after each VM that is silent or ends before it joins', async () => {
    compute.boots = false
    const { id } = await api.dispatch({ tasks: [quick()] })
    const isRunning = async (n) =>
      compute.made.length === n && (await fleet.machines())[0]?.state === 'running'
    await until(() => isRunning(1))
    await fleet.sql`update machines set confirmed_at = confirmed_at - interval '11 minutes' where gone_at is null`
    await until(() => isRunning(2))
    compute.boots = true
    await compute.preempt(compute.made[1], { withNotice: false })
    const { child } = await api.finished(id)
    const events = await api.events(`/chat/children/${child.id}/events`)
    expect(events.map(({ data }) => data.blockedBy?.message).join()).toMatch(
      /did not join within 600 s.*ended before it joined/,
    )
  })
})

describe('cancelling', () => {
  it('leaks nothing while the child is blocked, its VM planned, being made, or booting', async () => {
    const start = () => api.dispatch({ tasks: [quick()] })
    const cancelled = []
    compute.limits.INSTANCES = 0
    await until(async () =>
      (await api.get('/fleet/quota')).items.some(
        ({ resource, limit }) => resource === 'INSTANCES' && limit === 0,
      ),
    )
    let { id } = await start()
    cancelled.push(await blockerOf(id, 'cloud_quota').then(() => cancel(id)))
    compute.reset()
    await until(
      async () =>
        !(await api.get('/fleet/quota')).items.some(
          ({ resource, limit }) => resource === 'INSTANCES' && limit === 0,
        ),
    )

    await fleet.workers[0].stop()
    ;({ id } = await start())
    cancelled.push(await stateOf(id, 'admitted').then(() => cancel(id)))
    await fleet.workers[0].start()
    await fleet.assertNothingLeaks()
    expect(compute.made).toEqual([])

    const making = gate()
    Object.assign(compute, { beforeDone: () => making.opened, boots: false })
    ;({ id } = await start())
    cancelled.push(await until(() => compute.made.length === 1).then(() => cancel(id)))
    await until(async () => (await fleet.machines())[0]?.retiring)
    making.open()
    await fleet.assertNothingLeaks()

    ;({ id } = await start())
    cancelled.push(
      await until(async () => (await fleet.machines())[0]?.state === 'running').then(() => cancel(id)),
    )
    expect(cancelled.map(({ child }) => child.state)).toEqual(Array(4).fill('cancelled'))
    expect(compute.made).toHaveLength(2)
  })

  it('keeps the work of a child that is running, and of one that is saving it', async () => {
    const { open, tasks } = fleet.heldTasks(1)
    const before = fleet.provider.requests.length
    const { id } = await api.dispatch({ tasks })
    await until(() => fleet.provider.requests.length > before)
    const [child] = await api.children(id)
    await api.post(`/chat/children/${child.id}/cancel`)
    await api.events(`/chat/children/${child.id}/events`, {
      stop: ({ data }) => data.state === 'checkpointing',
    })
    expect((await cancel(id)).child.state).toBe('cancelled')
    await fleet.assertNothingLeaks()
    open()
    expect(fleet.repo.read((await resume(id)).child, 'begun')).toBe('1\n1')
  })
})

describe('a preemption', () => {
  it('is a lost host, and with notice it loses nothing since the last checkpoint either', async () => {
    const script =
      'echo $OXFLEET_GENERATION >> runs; [ $OXFLEET_GENERATION -lt 3 ] || exit 0; echo waiting; sleep 600'
    const { id } = await api.dispatch({ tasks: [sh('work', script)] })
    const [{ id: childId }] = await api.children(id)
    await until(async () => (await api.terminal(childId)).includes('waiting'))
    await compute.preempt(compute.made[0], { withNotice: true })
    await until(async () => (await api.get(`/chat/children/${childId}/diff`)).includes('+2'))
    await compute.preempt(compute.made[1], { withNotice: false })

    const { child } = await api.finished(id)
    expect([fleet.repo.read(child, 'runs'), child.attempt]).toEqual(['1\n2\n3', 1])
    const { receipts } = await api.get(`/chat/children/${childId}/computer`)
    expect(
      receipts.filter(({ operation }) => operation === 'stop').map(({ reason }) => reason === 'host_lost'),
    ).toEqual([false, true, false])
  })
})

describe("a VM's time", () => {
  it('is held in advance, and a ceiling that cannot cover more stops the VM with the work kept', async () => {
    // A minute costs $0.001.
    const tasks = [sh('work', '[ -f half ] && touch whole || { touch half; echo waiting; sleep 600; }')]
    const { id } = await api.dispatch({ tasks, costCeilingUsd: 0.004 })
    expect((await blockerOf(id, 'cost_ceiling')).blockedBy).toMatchObject({
      resource: 'dispatch_cost',
      needed: 0.005,
    })
    expect(compute.made).toEqual([])

    await api.patch(id, { costCeilingUsd: 0.01 })
    const [child] = await stateOf(id, 'running')
    await until(async () => (await api.terminal(child.id)).includes('waiting'))
    expect((await api.receipt(id)).compute).toEqual({ costUsd: 0, heldUsd: 0.005 })
    await fleet.age('160 seconds')
    await until(async () => (await api.receipt(id)).compute.costUsd > 0)
    expect((await api.children(id))[0].state).toBe('running')
    await fleet.age('160 seconds')
    await blockerOf(id, 'cost_ceiling')
    await fleet.assertNothingLeaks()
    const { chargedUsd, compute: cost } = await api.receipt(id)
    expect(chargedUsd).toBeGreaterThan(0.0053)
    expect(chargedUsd).toBeLessThan(0.01)
    expect(cost).toEqual({ costUsd: chargedUsd, heldUsd: 0 })

    await api.patch(id, { costCeilingUsd: 1 })
    expect(fleet.repo.files((await api.finished(id)).child)).toContain('whole')
  })

  it('is charged for as long as a VM neither stops nor can be deleted, and no other is made meanwhile', async () => {
    compute.before = ({ method }) =>
      method === 'DELETE' ? refusal(403, 'forbidden', 'No permission to delete') : undefined
    const { dispatch } = await api.run({ tasks: [quick()] })
    await until(async () => (await fleet.machines())[0]?.error)
    await fleet.age('1 hour')
    await until(async () => (await api.receipt(dispatch.id)).chargedUsd >= 0.06)
    const { id } = await api.dispatch({ tasks: [quick()] })
    expect((await blockerOf(id, 'cloud_capacity')).blockedBy.message).toContain('No permission to delete')
    await cancel(id)
    expect(compute.made).toHaveLength(1)
    compute.before = () => {}
  })

  it('passes to the dispatch of another conversation that takes the VM over in its turn', async () => {
    compute.limits.INSTANCES = 2
    await until(async () =>
      (await api.get('/fleet/quota')).items.some(
        ({ resource, limit }) => resource === 'INSTANCES' && limit === 2,
      ),
    )
    const { open, tasks } = fleet.heldTasks(6)
    const large = await api.dispatch({ tasks })
    await api.childrenWhen(
      large.id,
      (children) => children.filter(({ state }) => state === 'running').length === 2,
    )
    const small = await api.dispatch({ tasks: [quick()] })
    await blockerOf(small.id, 'cloud_quota')
    open()
    const [{ children }, { child }] = await Promise.all([api.finished(large.id), api.finished(small.id)])
    expect(child.startedAt < children.at(-1).startedAt).toBe(true)
    expect(compute.made).toHaveLength(2)
    expect(
      (
        await fleet.sql`select distinct dispatch_id from billing_intervals where dispatch_id in (${large.id}, ${small.id})`
      ).length,
    ).toBe(2)
  })
})

it("deletes this installation's orphans, and nothing else", async () => {
  const [{ id: ours }] = await fleet.sql`select id from installation`
  const machine = crypto.randomUUID()
  const name = `oxfleet-${machine.replaceAll('-', '').slice(0, 20)}`
  compute.plant('us-central1-a', name, {
    'oxfleet-installation': crypto.randomUUID(),
    'oxfleet-machine': machine,
  })
  compute.plant('us-central1-b', 'database', {})
  compute.plant('us-central1-b', 'a-copy-of-ours', {
    'oxfleet-installation': ours,
    'oxfleet-machine': machine,
  })
  compute.plant('us-central1-b', name, { 'oxfleet-installation': ours, 'oxfleet-machine': machine })
  await until(() => compute.instances.size < 4)
  expect([...compute.instances.keys()]).toEqual([
    `us-central1-a/${name}`,
    'us-central1-b/database',
    'us-central1-b/a-copy-of-ours',
  ])
  compute.instances.clear()
})
