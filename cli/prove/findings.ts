import type { RequestView } from '../../shared/contracts/fleet.ts'
import type { ChildReceipt } from '../../shared/contracts/receipts.ts'
import { toNanos, toUsd } from '../../shared/units/money.ts'
import type { Sample } from './ramp.ts'
import { type Limit, stepOf } from './ramp.ts'

export interface Step {
  harnesses: number
  completed: number
  /** The most that were between their first and their last model request at one moment. */
  concurrent: number
  seconds: number | null
  tokensPerSecond: number | null
  requests: number
  throttled: number
  /** Leases beyond each child's first, in which work may have been done again. */
  duplicated: number
  costUsd: number
  isSustained: boolean
}

export interface Binding {
  resource: string
  /** False when nothing held the ramp back, and this is only the nearest limit. */
  isReached: boolean
  message: string
}

/** A resource counts as binding when it was full in this share of a step's samples. */
const OFTEN = 1 / 3

type Span = readonly [from: number, to: number]

const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0)

const countOverlap = (spans: readonly Span[]): number =>
  Math.max(0, ...spans.map(([at]) => spans.filter(([from, to]) => from <= at && at <= to).length))

const childrenOf = (step: number, children: readonly ChildReceipt[]) =>
  children.filter(({ taskId }) => stepOf(taskId) === step)

export function measureStep(
  harnesses: number,
  all: readonly ChildReceipt[],
  ledger: readonly RequestView[],
): Step {
  const children = childrenOf(harnesses, all)
  const byChild = children.map(({ id }) => ledger.filter(({ childId }) => childId === id))
  const requests = byChild.flat()
  const spans = byChild.flatMap((own): Span[] => {
    const times = own.map(({ createdAt }) => Date.parse(createdAt))
    return own.length > 0 ? [[Math.min(...times), Math.max(...times)]] : []
  })
  const worked = children.flatMap(({ startedAt, finishedAt }): Span[] =>
    startedAt && finishedAt ? [[Date.parse(startedAt), Date.parse(finishedAt)]] : [],
  )
  const ms = Math.max(...worked.map(([, to]) => to)) - Math.min(...worked.map(([from]) => from))
  const tokens = sum(
    requests.map(({ inputTokens, outputTokens }) => (inputTokens ?? 0) + (outputTokens ?? 0)),
  )
  const completed = children.filter(({ state }) => state === 'completed').length
  const concurrent = countOverlap(spans)
  const duplicated = sum(children.map(({ generation }) => Math.max(0, generation - 1)))
  return {
    harnesses,
    completed,
    concurrent,
    seconds: ms > 0 ? ms / 1000 : null,
    tokensPerSecond: ms > 0 ? Math.round((tokens * 1000) / ms) : null,
    requests: requests.length,
    throttled: requests.filter(({ fault }) => fault === 'throttled').length,
    duplicated,
    costUsd: toUsd(sum(requests.map(({ costUsd }) => toNanos(costUsd ?? 0)))),
    isSustained: completed === harnesses && concurrent === harnesses && duplicated === 0,
  }
}

/** What stopped the first step that was not sustained, or else what pressed hardest on the last. */
export function findBinding(
  step: Step,
  children: readonly ChildReceipt[],
  allSamples: readonly Sample[],
  limits: readonly Limit[],
): Binding {
  const reached = (resource: string, message: string) => ({ resource, isReached: true, message })
  const own = childrenOf(step.harnesses, children)
  const samples = allSamples.filter((sample) => sample.step === step.harnesses)

  const [error] = own.flatMap(({ error, attempts }) => error ?? attempts.flatMap(({ error }) => error ?? []))
  if (error) return reached(error.code, error.message)
  const blockers = samples.flatMap(({ blockers }) => blockers)
  const blocker = blockers.findLast(({ code }) => code !== 'capacity_deferred') ?? blockers.at(-1)
  if (blocker && !step.isSustained)
    return reached(
      (blocker.code === 'capacity_deferred' && blocker.resource) || blocker.code,
      blocker.message,
    )
  if (step.duplicated > 0)
    return reached('interrupted', 'Leases were lost or stopped. "oxfleet logs" of the dispatch says why.')

  if (!step.isSustained && own.some(({ state, usage }) => state === 'completed' && usage.requests < 2)) {
    const message = 'Concurrency cannot be measured, since some harnesses made fewer than two model requests.'
    return { resource: 'unknown', isReached: false, message }
  }

  const pressure = (resource: string, key: 'queues' | 'busyHosts', what: string) => {
    const seen = samples.filter((sample) => sample[key].length > 0)
    const names = [...new Set(seen.flatMap((sample) => sample[key]))].join(', ')
    const share = seen.length / Math.max(1, samples.length)
    const message = `${what} ${names} for ${Math.round(100 * share)}% of the step of ${step.harnesses}.`
    return { share, ...reached(resource, message) }
  }
  const lanes = pressure('lane_budget', 'queues', 'Requests queued for')
  const cpu = pressure('host_cpu', 'busyHosts', 'The CPUs were full on')
  const { share, ...hardest } = lanes.share >= cpu.share ? lanes : cpu
  if (share >= OFTEN) return hardest
  if (!step.isSustained) {
    const message =
      step.completed < step.harnesses
        ? 'The step was cut short.'
        : 'Some harnesses had ended before others began.'
    return { resource: 'unknown', isReached: false, message }
  }
  const { resource, key, limit } = limits.reduce((a, b) => (b.limit < a.limit ? b : a))
  const isReached = limit <= step.harnesses
  const message = `Lanes and CPUs had room. ${isReached ? 'The' : 'The nearest'} limit is ${key}, at ${limit}.`
  return { resource, isReached, message }
}
