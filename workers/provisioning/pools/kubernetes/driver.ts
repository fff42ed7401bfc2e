import { randomUUID } from 'node:crypto'
import type { V1Pod } from '@kubernetes/client-node'
import { machineName, machineToken } from '../../../../db/cloud/machines.ts'
import type { MachineRow } from '../../../../db/schema/index.ts'
import type { KubernetesPool } from '../../../../shared/config/pools.ts'
import { CloudError } from '../contract/cloud-error.ts'
import {
  type Creation,
  INSTALLATION_LABEL,
  type Installation,
  identify,
  type MachineRef,
  type PoolDriver,
} from '../contract/driver.ts'
import { checksOf } from './checks.ts'
import type { Cluster } from './cluster.ts'
import { toHostPod, toSecret } from './pod-spec.ts'
import { weighPod } from './quotas.ts'
import { readPod } from './read-pod.ts'

/** A Pod that is still there this long after its grace period is on a node that will not say that it has ended. */
const KUBELET_PATIENCE_MS = 15_000

const isRefusal = (error: unknown): error is CloudError =>
  error instanceof CloudError && error.code !== 'cloud_unavailable'

/** A machine is a Pod, with a Secret that holds its join token. */
export function kubernetesDriver(
  pool: KubernetesPool,
  cluster: Cluster,
  installation: Installation,
): PoolDriver {
  async function findOwn({ id, name }: MachineRef): Promise<V1Pod | undefined> {
    const pod = await cluster.findPod(name)
    return identify(installation, pod?.metadata) === id ? pod : undefined
  }

  /** The cluster charges a quota before it sees that the name is taken, so a repeat looks first. */
  async function findOrCreate(machine: MachineRow): Promise<V1Pod | CloudError> {
    const isFirstTry = !machine.error
    try {
      return (await findOwn(machine)) ?? (await cluster.createPod(toHostPod(pool, installation, machine)))
    } catch (error) {
      if (!isRefusal(error)) throw error
      // An earlier try may have arrived in between.
      const found = await findOwn(machine).catch((cause) =>
        isFirstTry && isRefusal(cause) ? undefined : Promise.reject(cause),
      )
      return found ?? error
    }
  }

  return {
    checks: checksOf(pool, cluster, installation),

    async capacity() {
      const id = randomUUID()
      const asked = toHostPod(pool, installation, { id, name: machineName(id) })
      const quotas = await cluster.listQuotas()
      if (quotas.length === 0) return { needs: [], readings: [] }
      // LimitRanges, a runtime's overhead and injected sidecars all add to what a Pod takes.
      const rehearsed = await cluster
        .createPod(asked, 'All')
        .catch((error) => (isRefusal(error) ? error : Promise.reject(error)))
      return rehearsed instanceof CloudError
        ? weighPod(asked, quotas, rehearsed.shortfall)
        : weighPod(rehearsed, quotas)
    },

    async create(machine): Promise<Creation> {
      if (machine.hostId) return { state: 'made' }
      const pod = await findOrCreate(machine)
      if (pod instanceof CloudError) return { state: 'failed', error: pod }
      try {
        await cluster.createSecret(toSecret(pod, machineToken(machine, 'join')))
        return { state: 'made', madeAt: pod.metadata?.creationTimestamp }
      } catch (error) {
        if (!isRefusal(error)) throw error
        await cluster.deletePod(pod, 0)
        return { state: 'failed', error }
      }
    },

    inspect: async (machine) => readPod(await findOwn(machine)),

    async destroy(machine) {
      const pod = await findOwn(machine)
      if (!pod) return undefined
      const dueAt = pod.metadata?.deletionTimestamp
      if (!dueAt) await cluster.deletePod(pod)
      // Its host has been fenced, and ends itself.
      else if (Date.now() > dueAt.getTime() + KUBELET_PATIENCE_MS) await cluster.deletePod(pod, 0)
      return { state: 'under-way', patch: {}, againMs: dueAt ? 1000 : 250 }
    },

    list: async (zone) =>
      (await cluster.listPods(`${INSTALLATION_LABEL}=${installation.id}`)).flatMap((pod) => {
        const id = identify(installation, pod.metadata)
        return id ? { id, name: machineName(id), zone, isAlive: !readPod(pod).end } : []
      }),
  }
}
