import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { atMost, every } from '../../../shared/runtime/timing.ts'
import { oxfleet } from '../processes.ts'

export const IMAGE = 'registry.example.com/oxfleet:1'
const NODE = 'node-1'

/**
 * Plays the kubelet of one node. A container is a real `oxfleet` process with the Pod's arguments and variables, and a
 * folder for its volume. Security contexts and resource limits are not applied. A test can set `images`, those that can
 * be pulled, and `env`, which every container gets.
 */
export async function startKubelet(call, folder) {
  const capacity = { cpu: '64', memory: '256Gi', pods: '110', 'ephemeral-storage': '1Ti' }
  await call('POST', '/api/v1/nodes', {
    metadata: { name: NODE },
    status: { capacity, allocatable: capacity },
  })
  const containers = new Map()
  const [lost, ending] = [new Set(), new Set()]

  const report = ({ metadata, spec }, phase, state, more = {}) => {
    const [{ name, image }] = spec.containers
    const containerStatuses = [
      { name, image, imageID: '', ready: phase === 'Running', restartCount: 0, state },
    ]
    const status = { phase, containerStatuses, ...more }
    return call('PATCH', `pods/${metadata.name}/status`, { status })
  }

  async function start(pod) {
    const [{ image, args, env = [] }] = pod.spec.containers
    const wait = (reason, message) => report(pod, 'Pending', { waiting: { reason, message } })
    if (!kubelet.images.includes(image))
      return wait('ImagePullBackOff', `Back-off pulling image "${image}": ErrImagePull: not found`)
    const variables = { ...kubelet.env }
    for (const { name, valueFrom } of env) {
      const { name: secret, key } = valueFrom.secretKeyRef
      const found = await call('GET', `secrets/${secret}`)
      if (!found) return wait('CreateContainerConfigError', `secret "${secret}" not found`)
      variables[name] = Buffer.from(found.data[key], 'base64').toString()
    }
    const cwd = join(folder, 'pods', pod.metadata.uid)
    await mkdir(cwd, { recursive: true })
    await writeFile(join(cwd, 'oxfleet.yaml'), '')
    const expand = (arg) =>
      arg
        .replace(/\$\$|\$\((\w+)\)/g, (all, name) => (name ? (variables[name] ?? all) : '$'))
        .replace(/^\/data/, cwd)
    containers.set(pod.metadata.uid, oxfleet(args.map(expand), { cwd, env: variables }))
    await report(pod, 'Running', { running: {} })
  }

  function reportEnd(pod, { code, stdout, stderr }, more) {
    const exitCode = code ?? 137
    const hasLogs =
      exitCode !== 0 && pod.spec.containers[0].terminationMessagePolicy === 'FallbackToLogsOnError'
    const message = hasLogs ? (stdout + stderr).slice(-2048) : undefined
    const terminated = { exitCode, reason: exitCode === 0 ? 'Completed' : 'Error', message }
    return report(pod, exitCode === 0 ? 'Succeeded' : 'Failed', { terminated }, more)
  }

  async function end(pod, container) {
    const { name, deletionGracePeriodSeconds } = pod.metadata
    if (container) {
      await atMost(deletionGracePeriodSeconds * 1000, container.stop())
      await reportEnd(pod, await container.stop('SIGKILL'))
    }
    await call('DELETE', `pods/${name}`, { gracePeriodSeconds: 0 })
  }

  async function sync() {
    const { items } = await call('GET', 'pods')
    kubelet.mostAtOnce = Math.max(kubelet.mostAtOnce, items.filter(({ spec }) => spec.nodeName).length)
    for (const [uid, container] of containers)
      if (!items.some(({ metadata }) => metadata.uid === uid)) container.signal('SIGKILL')
    for (const pod of items) {
      const { uid, deletionTimestamp } = pod.metadata
      const container = containers.get(uid)
      if (pod.spec.nodeName !== NODE || lost.has(uid) || ending.has(uid)) continue
      if (deletionTimestamp) {
        ending.add(uid)
        end(pod, container).catch(() => ending.delete(uid))
      } else if (!container) await start(pod)
      else if (container.hasEnded && pod.status.phase === 'Running') await reportEnd(pod, container)
    }
  }

  const kubelet = {
    containerOf: ({ metadata }) => containers.get(metadata.uid),
    /** A node with a taint gets no Pod. */
    taint: (taints) => call('PATCH', `/api/v1/nodes/${NODE}`, { spec: { taints } }),
    /** Nothing more is heard of this Pod, as when its node loses power. */
    async lose(pod) {
      lost.add(pod.metadata.uid)
      await kubelet.containerOf(pod).stop('SIGKILL')
    },
    /** As when the node runs short, which allows no time to save anything. */
    async evictUnderPressure(pod) {
      await kubelet.lose(pod)
      const message = 'The node was low on resource: ephemeral-storage.'
      await reportEnd(pod, { stdout: '', stderr: '' }, { reason: 'Evicted', message })
      lost.delete(pod.metadata.uid)
    },
    async reset() {
      Object.assign(kubelet, { images: [IMAGE], env: {}, mostAtOnce: 0 })
      await kubelet.taint([])
    },
    async stop() {
      await syncing.stop()
      await Promise.all([...containers.values()].map((container) => container.stop('SIGKILL')))
    },
  }
  await kubelet.reset()
  // A Pod may go between the list and a write.
  const syncing = every(200, sync, () => {})
  return kubelet
}
