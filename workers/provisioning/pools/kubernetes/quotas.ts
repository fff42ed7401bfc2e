import type {
  V1Container,
  V1Pod,
  V1PodSpec,
  V1ResourceQuota,
  V1ScopedResourceSelectorRequirement,
} from '@kubernetes/client-node'
import type { Need, Reading } from '../../../../shared/cloud/quota.ts'
import { parseQuantity, toThousandths } from '../../../../shared/units/quantity.ts'
import { CloudError, type Shortfall } from '../contract/cloud-error.ts'

type Bound = 'requests' | 'limits'

/** What a container asks for. With only a limit, it asks for that. */
function amountOf({ resources }: Pick<V1Container, 'resources'>, bound: Bound, name: string): number {
  return parseQuantity(resources?.[bound]?.[name] ?? resources?.limits?.[name] ?? '0')
}

/** Sidecars run beside the containers. Any other init container runs before them, beside the sidecars that precede it. */
function sumPod(pod: V1PodSpec, bound: Bound, name: string): number {
  let [sidecars, mostAtStart] = [0, 0]
  for (const container of pod.initContainers ?? []) {
    const amount = amountOf(container, bound, name)
    mostAtStart = Math.max(mostAtStart, sidecars + amount)
    if (container.restartPolicy === 'Always') sidecars += amount
  }
  const running = pod.containers.reduce((sum, container) => sum + amountOf(container, bound, name), sidecars)
  const own = Math.max(running, mostAtStart)
  const overhead = own > 0 || bound === 'requests' ? parseQuantity(pod.overhead?.[name] ?? '0') : 0
  return toThousandths(own + overhead)
}

/** How much of a quota's resource a Pod and its Secret take. */
function demandOf(pod: V1PodSpec, resource: string): number {
  if (/^(count\/)?(pods|secrets)$/.test(resource)) return 1
  const [, bound, name = ''] = /^(?:(requests|limits)\.)?(.*)$/.exec(resource) ?? []
  return sumPod(pod, bound === 'limits' ? 'limits' : 'requests', name)
}

function isInScope(
  pod: V1PodSpec,
  { scopeName, operator, values = [] }: V1ScopedResourceSelectorRequirement,
) {
  const isBestEffort = ['cpu', 'memory'].every((name) => sumPod(pod, 'requests', name) === 0)
  const { priorityClassName: name } = pod
  const byPriority: Record<string, boolean> = {
    In: values.includes(name ?? ''),
    NotIn: !values.includes(name ?? ''),
    Exists: Boolean(name),
    DoesNotExist: !name,
  }
  const scopes: Record<string, boolean | undefined> = {
    Terminating: pod.activeDeadlineSeconds !== undefined,
    NotTerminating: pod.activeDeadlineSeconds === undefined,
    BestEffort: isBestEffort,
    NotBestEffort: !isBestEffort,
    PriorityClass: byPriority[operator],
  }
  return scopes[scopeName] === true
}

/** What `pod` takes of each of a namespace's ResourceQuotas that counts it, and how those stand. A `refusal` knows better. */
export function weighPod(
  { spec: pod = { containers: [] } }: V1Pod,
  quotas: readonly V1ResourceQuota[],
  refusal: Shortfall = {},
) {
  const needs: Need[] = []
  const readings: Reading[] = []
  for (const { metadata, spec, status } of quotas) {
    const scope = `${metadata?.namespace}/${metadata?.name}`
    const scopes = [
      ...(spec?.scopes ?? []).map((scopeName) => ({ scopeName, operator: 'Exists' })),
      ...(spec?.scopeSelector?.matchExpressions ?? []),
    ]
    if (!scopes.every((each) => isInScope(pod, each))) continue
    for (const [resource, limit] of Object.entries(spec?.hard ?? {})) {
      const isRefused = refusal.resource === resource && refusal.scope === scope
      const amount = (isRefused && refusal.needed) || demandOf(pod, resource)
      if (amount === 0) continue
      const used = status?.used?.[resource]
      if (used === undefined)
        throw new CloudError('cloud_unavailable', `The cluster has not yet counted ${resource} for ${scope}.`)
      needs.push({ resource, scope, amount })
      readings.push({ resource, scope, limit: parseQuantity(limit), usage: parseQuantity(used) })
    }
  }
  return { needs, readings }
}
