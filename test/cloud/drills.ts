import assert from 'node:assert/strict'
import { until } from '../support/until.ts'

// The tests run some of these, and `npm run drill` all of them at full size.

const PER_VM = { IN_USE_ADDRESSES: 1, CPUS: 2, SSD_TOTAL_GB: 30, INSTANCES: 1, CPUS_ALL_REGIONS: 2 }
export const RESOURCES = Object.keys(PER_VM)

const inState = (children, wanted) => children.filter(({ state }) => state === wanted)

/** Every child gets a VM of its own. */
export async function runOnVms(fleet, count) {
  const { api, compute } = fleet
  const { open, tasks } = fleet.heldTasks(count)
  const { id } = await api.dispatch({ tasks })
  await api.childrenWhen(id, (children) => inState(children, 'running').length === count)
  open()
  assert.equal((await api.finished(id)).dispatch.counts.completed, count)
  await fleet.assertNothingLeaks()
  return { vms: compute.made.length, ...(await api.receipt(id)).compute }
}

/** Others use two VMs' worth of `resource`, and leave room for `room` of ours. */
export async function runUnderQuota(fleet, resource, { room, count }) {
  const { api, compute } = fleet
  const needed = PER_VM[resource]
  const limit = (room + 2) * needed
  Object.assign(compute, {
    limits: { ...compute.limits, [resource]: limit },
    others: { [resource]: 2 * needed },
  })
  const quota = async () => (await api.get('/fleet/quota')).items.find((item) => item.resource === resource)
  await until(async () => ((found) => found?.limit === limit && found.used === 2 * needed)(await quota()))

  const { open, tasks } = fleet.heldTasks(count)
  const { id } = await api.dispatch({ tasks })
  const children = await api.childrenWhen(id, (children) => inState(children, 'running').length === room)
  const scope = resource === 'CPUS_ALL_REGIONS' ? 'global' : 'us-central1'
  assert.deepEqual(
    inState(children, 'quota-blocked').map(({ blockedBy: { message, ...facts } }) => facts),
    Array(count - room).fill({
      code: 'cloud_quota',
      resource,
      scope,
      limit,
      used: limit,
      needed,
      retryAt: null,
    }),
  )
  assert.deepEqual(
    [compute.instances.size, compute.disks.size, (await fleet.machines()).length],
    [room, room, room],
  )
  assert.equal((await quota()).used, limit)

  open()
  assert.equal((await api.finished(id)).dispatch.counts.completed, count)
  assert.deepEqual([compute.mostAtOnce, compute.failures], [room, []])
  await fleet.assertNothingLeaks()
  return { vms: compute.made.length }
}
