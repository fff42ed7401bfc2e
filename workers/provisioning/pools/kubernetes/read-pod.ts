import type { V1Pod } from '@kubernetes/client-node'
import type { Failure } from '../../../../shared/contracts/receipts.ts'
import { clip, oneLine, tail } from '../../../../shared/text/text.ts'
import type { Sighting } from '../contract/driver.ts'
import { CONTAINER } from './pod-spec.ts'

const SLOW_START_MS = 90_000

export const WITHOUT_USER_NAMESPACES =
  'Where Pods cannot have user namespaces, set "privileged: true" on the pool, or "sandbox: none".'

const words = ({ reason, message }: { reason?: string; message?: string }): string =>
  clip(oneLine([reason, message].filter(Boolean).join(': ')), 500)

const conditionOf = ({ status }: V1Pod, type: string) =>
  status?.conditions?.find((condition) => condition.type === type)

export const exitOf = ({ status }: V1Pod) =>
  status?.containerStatuses?.find(({ name }) => name === CONTAINER)?.state?.terminated

/** What a container printed last, less the lines of its log. */
export const lastWordsOf = ({ message = '' }: { message?: string }): string =>
  message.replace(/^.*"msg":".*}$/gm, '').trim()

const isOver = (pod: V1Pod): boolean =>
  pod.status?.phase === 'Succeeded' || pod.status?.phase === 'Failed' || exitOf(pod) !== undefined

export function readPod(pod: V1Pod | undefined): Sighting {
  const message = pod ? explainEnd(pod) : 'It was evicted or deleted, or its node is gone.'
  return {
    isBilled: pod?.spec?.nodeName !== undefined && !isOver(pod),
    end: message ? { code: 'pod_ended', message } : undefined,
    stall: pod && !message ? findStall(pod) : undefined,
  }
}

function explainEnd(pod: V1Pod): string | undefined {
  const { metadata, spec, status = {} } = pod
  const [disruption, exit] = [conditionOf(pod, 'DisruptionTarget'), exitOf(pod)]
  if (!isOver(pod) && !metadata?.deletionTimestamp) return undefined
  if (status.reason) return `The node ${spec?.nodeName} ended it (${words(status)}).`
  if (disruption?.status === 'True') {
    const isLost = /TaintManager|PodGC/.test(disruption.reason ?? '')
    return `${isLost ? `Its node ${spec?.nodeName} was lost` : 'It was evicted'} (${words(disruption)}).`
  }
  if (exit?.reason === 'OOMKilled') return "It ran out of memory. Raise the pool's resources.limits.memory."
  if (!exit || metadata?.deletionTimestamp) return 'Somebody else deleted it.'
  const said = oneLine(lastWordsOf(exit))
  return `Its host exited with ${exit.exitCode}${said ? `: ${tail(said, 500)}` : '.'}`
}

function findStall(pod: V1Pod): Failure | undefined {
  const scheduled = conditionOf(pod, 'PodScheduled')
  if (scheduled?.status === 'False')
    return { code: 'unschedulable', message: `A Pod has no node to run on (${words(scheduled)}).` }
  const { initContainerStatuses = [], containerStatuses = [] } = pod.status ?? {}
  for (const { image, state: { waiting } = {} } of [...initContainerStatuses, ...containerStatuses]) {
    if (!waiting?.reason || /^(ContainerCreating|PodInitializing)$/.test(waiting.reason)) continue
    if (/Image|Registry/.test(waiting.reason))
      return {
        code: 'image_unavailable',
        message: `The image ${image} cannot be pulled (${words(waiting)}).`,
      }
    // Its Secret is made just after it.
    if (waiting.message !== `secret "${pod.metadata?.name}" not found`)
      return { code: 'never_joined', message: `A Pod cannot start (${words(waiting)}).` }
  }
  const startingMs = Date.now() - (scheduled?.lastTransitionTime?.getTime() ?? Date.now())
  if (pod.status?.phase !== 'Pending' || startingMs < SLOW_START_MS) return undefined
  // A node that cannot give a Pod its namespaces or its network says so only in an event.
  const { name, namespace } = pod.metadata ?? {}
  const look = `\`kubectl -n ${namespace} describe pod ${name}\` says whether it is pulling its image, or cannot be set up.`
  const advice = pod.spec?.hostUsers === false ? ` ${WITHOUT_USER_NAMESPACES}` : ''
  return { code: 'slow_start', message: `A Pod is slow to start on ${pod.spec?.nodeName}. ${look}${advice}` }
}
