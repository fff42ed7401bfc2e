import assert from 'node:assert/strict'
import { sh } from '../support/api.ts'
import { NAMESPACE } from '../support/cloud/kubernetes.ts'
import { until } from '../support/until.ts'

// The tests run some of these, and `npm run drill` all of them at full size.

const PER_VM = { IN_USE_ADDRESSES: 1, CPUS: 2, SSD_TOTAL_GB: 30, INSTANCES: 1, CPUS_ALL_REGIONS: 2 }
export const VM_RESOURCES = Object.keys(PER_VM)
const PER_POD = { pods: 1, 'requests.cpu': 0.1, 'requests.memory': 1.5 * 2 ** 30 }
export const POD_RESOURCES = Object.keys(PER_POD)

const inState = (children, wanted) => children.filter(({ state }) => state === wanted)

/** Every child gets a machine of its own. */
export async function runOnMachines(fleet, count) {
  const { api, cloud } = fleet
  const { open, tasks } = fleet.heldTasks(count)
  const { id } = await api.dispatch({ tasks })
  await api.childrenWhen(id, (children) => inState(children, 'running').length === count)
  open()
  assert.equal((await api.finished(id)).dispatch.counts.completed, count)
  await fleet.assertNothingLeaks()
  assert.equal(cloud.made.length, count)
  return { machines: cloud.made.length, ...(await api.receipt(id)).compute }
}

/** Others use two VMs' worth of `resource`, and leave `room` for some of ours. */
export async function limitVms({ cloud }, resource, room) {
  const needed = PER_VM[resource]
  const limit = (room + 2) * needed
  Object.assign(cloud, { limits: { ...cloud.limits, [resource]: limit }, others: { [resource]: 2 * needed } })
  const scope = resource === 'CPUS_ALL_REGIONS' ? 'global' : 'us-central1'
  return { room, resource, scope, limit, needed, mostAtOnce: () => cloud.mostAtOnce }
}

/** The same in a ResourceQuota, whose other resources have room for all. */
export async function limitPods({ cloud }, resource, room) {
  const needed = PER_POD[resource]
  const limit = (room + 2) * needed
  for (const name of ['theirs-1', 'theirs-2']) await cloud.plant(name, {}, cloud.pool().resources)
  const hard = { pods: '100', 'requests.cpu': '50', 'requests.memory': '1Ti', [resource]: String(limit) }
  // A new quota is counted from the controller's cache, which may lack those Pods, and not again for five minutes.
  await until(async () => {
    if ((await cloud.limit(hard)).pods === '2') return true
    await cloud.call('DELETE', 'resourcequotas/team')
    return false
  })
  const mostAtOnce = () => cloud.kubelet.mostAtOnce
  const clear = () =>
    Promise.all(['theirs-1', 'theirs-2'].map((name) => cloud.call('DELETE', `pods/${name}`)))
  return { room, resource, scope: `${NAMESPACE}/team`, limit, needed, mostAtOnce, clear }
}

export async function runUnderQuota(fleet, limiting, count) {
  const { api, cloud } = fleet
  const { room, resource, scope, limit, needed, mostAtOnce, clear } = await limiting
  const quota = async () => (await api.get('/fleet/quota')).items.find((item) => item.resource === resource)
  await until(async () => ((found) => found?.limit === limit && found.used === 2 * needed)(await quota()))

  const { open, tasks } = fleet.heldTasks(count)
  const { id } = await api.dispatch({ tasks })
  const children = await api.childrenWhen(id, (children) => inState(children, 'running').length === room)
  const blocked = inState(children, 'quota-blocked').map(({ blockedBy: { message, ...facts } }) => facts)
  const expected = { code: 'cloud_quota', resource, scope, limit, used: limit, needed, retryAt: null }
  assert.deepEqual(blocked, Array(count - room).fill(expected))
  assert.deepEqual([cloud.made.length, (await fleet.machines()).length], [room, room])
  assert.equal((await quota()).used, limit)

  open()
  assert.equal((await api.finished(id)).dispatch.counts.completed, count)
  assert.deepEqual([mostAtOnce(), cloud.failures], [room, []])
  await clear?.()
  await fleet.assertNothingLeaks()
  return { machines: cloud.made.length, blocked: blocked.length }
}

/** One child loses three Pods: to a drain, to its node's full disk, and with its node. */
export async function evictAndResume(fleet) {
  const { api, cloud } = fleet
  const script =
    'echo $OXFLEET_GENERATION >> runs; [ $OXFLEET_GENERATION -lt 4 ] || exit 0; echo waiting; sleep 600'
  const { id } = await api.dispatch({ tasks: [sh('work', script)] })
  const [{ id: childId }] = await api.children(id)
  const isStored = (line) =>
    until(async () => (await api.get(`/chat/children/${childId}/diff`)).includes(line))
  await until(async () => (await api.terminal(childId)).includes('waiting'))
  const { name } = cloud.made[0].metadata
  await cloud.call('POST', `pods/${name}/eviction`, {
    apiVersion: 'policy/v1',
    kind: 'Eviction',
    metadata: { name },
  })
  await isStored('+2')
  await cloud.kubelet.evictUnderPressure(cloud.made[1])
  await isStored('+3')
  await cloud.kubelet.lose(cloud.made[2])

  const { child } = await api.finished(id)
  assert.deepEqual([fleet.repo.read(child, 'runs'), child.attempt], ['1\n2\n3\n4', 1])
  await fleet.assertNothingLeaks()
  const [, ...causes] = (await fleet.machines('&all=true'))
    .slice(0, 4)
    .map(({ retiring }) => retiring.message)
  assert.match(causes.toReversed().join(' '), /evicted.* ephemeral-storage.* Its host is lost/)
  const events = await api.events(`/chat/children/${childId}/events?follow=false`)
  assert.match(events.map(({ data }) => data.text).join(), /is going.*ephemeral-storage/)
  return { machines: cloud.made.length, causes: causes.toReversed() }
}

/** The provisioning worker is killed as the cluster makes a Pod, makes a Secret and deletes a Pod, and the dispatch is cancelled. */
export async function cancelAndKill(fleet, count) {
  const { api, cloud, workers } = fleet
  const left = [/^POST .*\/pods$/, /^POST .*\/secrets$/, /^DELETE .*\/pods\//]
  let restarting
  cloud.after = async ({ method, url }) => {
    if (restarting || !left[0]?.test(`${method} ${url}`)) return
    left.shift()
    restarting = workers[0].stop('SIGKILL')
    await restarting
    restarting = workers[0].start().then(() => {
      restarting = undefined
    })
    return 'drop'
  }
  const { tasks } = fleet.heldTasks(count)
  const { id } = await api.dispatch({ tasks })
  await api.childrenWhen(id, (children) => inState(children, 'running').length === count)
  await api.post(`/chat/dispatches/${id}/cancel`)
  assert.equal((await api.finished(id)).dispatch.counts.cancelled, count)
  await fleet.assertNothingLeaks()
  await restarting
  assert.deepEqual([left, cloud.made.length], [[], count])
  return { machines: cloud.made.length, kills: 3, leftovers: (await cloud.leftovers()).length }
}
