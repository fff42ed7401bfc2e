import { randomUUID } from 'node:crypto'
import type { V1Pod } from '@kubernetes/client-node'
import type { KubernetesPool } from '../../../../shared/config/pools.ts'
import { OxfleetError, unlessCode } from '../../../../shared/errors/errors.ts'
import { pause } from '../../../../shared/runtime/timing.ts'
import { CloudError } from '../contract/cloud-error.ts'
import type { Installation, PoolDriver } from '../contract/driver.ts'
import type { Cluster } from './cluster.ts'
import { CONTAINER, needsUserNamespace, toPod } from './pod-spec.ts'
import { exitOf, lastWordsOf, readPod, WITHOUT_USER_NAMESPACES } from './read-pod.ts'

/** All that the driver does. */
export const PERMISSIONS = {
  pods: ['create', 'get', 'list', 'delete'],
  secrets: ['create'],
  resourcequotas: ['list'],
}

/** An autoscaler takes minutes to bring a node, but a registry's answer is seldom different the next time. */
const TRIAL_MS = 3 * 60_000
const STALL_MS = 10_000

const refuse = (message: string) => new OxfleetError('cloud_refused', message)

export const checksOf = (
  pool: KubernetesPool,
  cluster: Cluster,
  installation: Installation,
): PoolDriver['checks'] => ({
  async permissions() {
    const missing = []
    for (const [resource, verbs] of Object.entries(PERMISSIONS))
      for (const verb of verbs) if (!(await cluster.may(verb, resource))) missing.push(`${verb} ${resource}`)
    const place = `In ${pool.namespace} at ${await cluster.findServer()}`
    if (missing.length > 0) throw refuse(`${place}, these credentials may not: ${missing.join(', ')}.`)
    return `${place}, these credentials may do all that the pool does.`
  },

  /** Runs `oxfleet host --check` in a Pod like a host's. */
  async Pods(signal) {
    const id = randomUUID()
    const asked = toPod(pool, installation, { id, name: `oxfleet-trial-${id.slice(0, 8)}` }, [
      `--check=${installation.sandbox}`,
    ])
    const pod = await cluster
      .createPod(asked)
      .catch(unlessCode('cloud_quota'))
      .catch((error) => Promise.reject(explainRefusal(pool, error)))
    if (!pod) return 'Warning: no Pod was tried, since the quota has no room for one now.'
    try {
      const { procMount } = pod.spec?.containers.find(({ name }) => name === CONTAINER)?.securityContext ?? {}
      if (
        needsUserNamespace(pool, installation) &&
        (pod.spec?.hostUsers !== false || procMount !== 'Unmasked')
      )
        throw refuse(
          `The cluster ignores hostUsers or procMount, which the sandbox needs. ${WITHOUT_USER_NAMESPACES}`,
        )
      await awaitSuccess(pool, cluster, pod, signal)
    } finally {
      await cluster.deletePod(pod)
    }
    const sandbox = installation.sandbox === 'none' ? '' : ', had a sandbox'
    return `A Pod ran ${pool.image}${sandbox}, and reached ${installation.publicUrl}.`
  },
})

function explainRefusal({ namespace }: KubernetesPool, error: unknown): unknown {
  if (!(error instanceof CloudError) || !/violates PodSecurity/.test(error.message)) return error
  const label = `kubectl label --overwrite namespace ${namespace} pod-security.kubernetes.io/enforce=privileged`
  return refuse(`${error.message}\nThe sandbox needs those settings. To allow them:\n  ${label}`)
}

async function awaitSuccess(
  pool: KubernetesPool,
  cluster: Cluster,
  { metadata }: V1Pod,
  signal: AbortSignal,
) {
  const limitMs = Math.min(TRIAL_MS, pool.joinSeconds * 1000)
  const startedAt = Date.now()
  let soundAt = startedAt
  for (;;) {
    const pod = await cluster.findPod(metadata?.name ?? '')
    const [{ end, stall }, exit] = [readPod(pod), pod && exitOf(pod)]
    if (exit?.exitCode === 0) return
    if (exit?.message) throw refuse(`A Pod ran ${pool.image}, and said:\n${lastWordsOf(exit)}`)
    if (end) throw refuse(`The trial Pod came to nothing. ${end.message}`)
    if (!stall || stall.code === 'unschedulable' || stall.code === 'slow_start') soundAt = Date.now()
    if (Date.now() - soundAt > STALL_MS || Date.now() - startedAt > limitMs) {
      const silence = `The trial Pod had not ended after ${limitMs / 1000} s. The namespace's events may say why. ${WITHOUT_USER_NAMESPACES}`
      throw refuse(stall?.message ?? silence)
    }
    await pause(500, signal)
    signal.throwIfAborted()
  }
}
