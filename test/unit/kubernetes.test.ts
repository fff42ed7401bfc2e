import { describe, expect, it } from 'vitest'
import { resolveConfig } from '../../cli/input/resolve-config.ts'
import { countFitting } from '../../shared/cloud/quota.ts'
import { formatQuantity, parseQuantity } from '../../shared/units/quantity.ts'
import { weighPod } from '../../workers/provisioning/pools/kubernetes/quotas.ts'
import { readPod } from '../../workers/provisioning/pools/kubernetes/read-pod.ts'

const configure = (more, publicUrl = 'http://api:4141') =>
  resolveConfig(
    { publicUrl, pools: [{ name: 'k', kind: 'kubernetes', namespace: 'ns', image: 'i:1', ...more }] },
    {},
  )

it.each([
  ['100m', 0.1],
  ['1.5Gi', 1.5 * 2 ** 30],
  ['129M', 129e6],
  ['1e3', 1000],
  ['1E', 1e18],
  ['.5', 0.5],
])('reads the quantity %s', (text, amount) => expect(parseQuantity(text)).toBe(amount))

it('shows bytes exactly, and counts in thousandths', () => {
  expect([2 ** 31, 1.5 * 2 ** 30, 4e9].map((bytes) => formatQuantity('memory', bytes))).toEqual([
    '2Gi',
    '1536Mi',
    '4000M',
  ])
  expect(countFitting(configure().pools[0], { resource: 'cpu', amount: 0.1 }, 0.3, 0.2)).toBe(1)
})

it.each([
  [{ resources: { requests: { memory: '2GB' } } }, 'resources.requests.memory: must be a quantity'],
  [{ resources: { cpu: 2 } }, 'resources.cpu'],
  [{ resources: { limits: { memory: '512m' } } }, 'resources.limits.memory: is too little'],
  [{ namespace: 'Team' }, 'must be a name such as oxfleet-hosts'],
  [{ image: undefined }, 'pools[0].image'],
])('refuses a pool with %j', (more, message) => expect(() => configure(more)).toThrow(message))

it('refuses a publicUrl whose password every Pod would show', () => {
  expect(() => configure({}, 'https://me:secret@fleet.example.com')).toThrow('must have no user or password')
})

describe('what a Pod takes of a quota', () => {
  const cpu = (requests, more) => ({ resources: { requests: { cpu: requests } }, ...more })
  const weigh = (spec, hard, more) => {
    const quota = {
      metadata: { namespace: 'ns', name: 'q' },
      spec: { hard, ...more },
      status: { used: hard },
    }
    return Object.fromEntries(
      weighPod({ spec }, [quota]).needs.map(({ resource, amount }) => [resource, amount]),
    )
  }

  it.each([
    [{ containers: [cpu('1'), cpu('100m')], overhead: { cpu: '200m' } }, 1.3],
    [{ containers: [cpu('1')], initContainers: [cpu('3')] }, 3],
    [{ containers: [cpu('1')], initContainers: [cpu('2', { restartPolicy: 'Always' }), cpu('500m')] }, 3],
    [{ containers: [{ resources: { limits: { cpu: '2' } } }] }, 2],
  ])('is summed as the cluster does for %j', (spec, amount) => {
    expect(weigh(spec, { cpu: '9', 'requests.cpu': '9' })).toEqual({ cpu: amount, 'requests.cpu': amount })
  })

  it('includes its Secret and its devices, and nothing else', () => {
    const spec = { containers: [{ resources: { limits: { 'nvidia.com/gpu': '1' } } }] }
    const hard = {
      'count/secrets': '1',
      'requests.nvidia.com/gpu': '1',
      services: '0',
      'requests.storage': '0',
    }
    expect(weigh(spec, hard)).toEqual({ 'count/secrets': 1, 'requests.nvidia.com/gpu': 1 })
  })

  it.each([
    ['In', ['low'], true],
    ['In', ['high'], false],
    ['NotIn', ['low'], false],
    ['DoesNotExist', undefined, false],
  ])('depends on a priority class %s %j', (operator, values, counts) => {
    const scopeSelector = { matchExpressions: [{ scopeName: 'PriorityClass', operator, values }] }
    const needs = weigh({ containers: [], priorityClassName: 'low' }, { pods: '1' }, { scopeSelector })
    expect(needs).toEqual(counts ? { pods: 1 } : {})
  })
})

it.each([
  [
    { conditions: [{ type: 'DisruptionTarget', status: 'True', reason: 'DeletionByPodGC' }] },
    'node n1 was lost',
  ],
  [
    { containerStatuses: [{ name: 'host', state: { terminated: { reason: 'OOMKilled' } } }] },
    'out of memory',
  ],
  [{ reason: 'DeadlineExceeded' }, 'DeadlineExceeded'],
])('says why a Pod ended with %j', (status, words) => {
  expect(readPod({ spec: { nodeName: 'n1' }, status: { phase: 'Failed', ...status } })).toMatchObject({
    isBilled: false,
    end: { message: expect.stringContaining(words) },
  })
})

it('calls a Pod stalled that its node has long failed to set up', () => {
  const after = (ms) => {
    const conditions = [
      { type: 'PodScheduled', status: 'True', lastTransitionTime: new Date(Date.now() - ms) },
    ]
    return readPod({ spec: { nodeName: 'n1', hostUsers: false }, status: { phase: 'Pending', conditions } })
      .stall
  }
  expect([after(1000), after(100_000)]).toEqual([
    undefined,
    { code: 'slow_start', message: expect.stringContaining('privileged: true') },
  ])
})
