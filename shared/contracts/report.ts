import { z } from 'zod'
import { count } from '../text/text.ts'
import { formatUsd } from '../units/money.ts'
import { act } from './acts.ts'
import { childReceipt, concern, failure, pullRequestLink, time } from './receipts.ts'
import { watchView } from './watches.ts'

export const reportItem = childReceipt
  .pick({
    id: true,
    dispatchId: true,
    taskId: true,
    title: true,
    issue: true,
    blockedBy: true,
    refusedHosts: true,
    landing: true,
    acts: true,
  })
  .extend({
    repository: z.string(),
    /** When it ended, or else when it was dispatched. */
    at: time,
    /** A long one is cut. */
    summary: z.string(),
    attempts: z.int(),
    commit: z.string().nullable(),
    isPlan: z.boolean(),
    /** The results that would land before it, and that are not on their way. */
    buildsOn: z.array(z.uuid()),
    /** Why it should not land as it is, beside its concerns. */
    caution: z.string().nullable(),
    branch: z.string().nullable(),
    pullRequest: pullRequestLink.nullable(),
    alreadyDone: z.boolean(),
    /** Its own, or its publication's. */
    error: failure.nullable(),
    /** With that of its sub-tasks, and of the children that it continues. */
    costUsd: z.number(),
    /** `changed` when it passes only with its own changes to the checks, `none` with no command, and null when it did not get that far. */
    validation: z.enum(['passed', 'changed', 'failed', 'none']).nullable(),
    concerns: z.array(concern),
    /** Such as "3 files, +20 -4". */
    diffstat: z.string().nullable(),
  })
export type ReportItem = z.infer<typeof reportItem>

/** All that nobody has dealt with, whatever its age, and what has been cancelled and spent since a time. */
export const report = z.object({
  since: time,
  /** The riskiest first. */
  ready: z.array(reportItem),
  needsAnswer: z.array(reportItem),
  failed: z.array(reportItem),
  cancelledWork: z.array(reportItem),
  /** The limits that hold work up until a time, such as the day's ceiling. */
  waits: z.array(z.object({ until: time, message: z.string(), tasks: z.int() })),
  /** Dispatches that are paused or blocked, and backlogs that gave up. */
  stopped: z.array(z.object({ dispatchId: z.uuid(), repository: z.string(), cause: failure })),
  /** The watches that cannot take issues. */
  troubledWatches: z.array(watchView).default([]),
  /** How often each person has done each thing since then. */
  people: z.array(act.omit({ at: true }).extend({ times: z.int() })).default([]),
  /** Children that are in none of the groups, because they are at work or wait their turn. */
  underWay: z.int(),
  /** Those that have passed, and wait for a checkout to be updated. */
  staged: z.int(),
  /** Those that a ceiling or a quota holds up. */
  blocked: z.int(),
  cancelled: z.int(),
  /** All model requests since then. */
  costUsd: z.number(),
  /** Whether a group has more than is listed. */
  truncated: z.boolean(),
})
export type Report = z.infer<typeof report>

/** What the webhook is sent, with an `id` that is the same if it is sent again. */
export interface News {
  event: 'dispatch.finished' | 'dispatch.needs_person'
  dispatchId: string
  childId: string | null
  repository: string
  /** The dispatch's final state, or the code of what it waits for. */
  code: string
  text: string
}

const VALIDATIONS = {
  passed: 'validation passed',
  changed: 'needs its changed checks',
  failed: 'validation failed',
  none: 'not validated',
}

export function describeChecks({ validation, pullRequest }: ReportItem): string {
  const failed = pullRequest?.failedChecks
  const own = validation && VALIDATIONS[validation]
  return [own, failed && (failed.length > 0 ? `failing: ${failed.join(', ')}` : 'no check failing')]
    .filter(Boolean)
    .join('; ')
}

/** The short facts that an entry shows beside its title. */
export const listFacts = (item: ReportItem): string[] =>
  [
    item.isPlan ? 'a plan' : item.alreadyDone ? 'already done' : item.diffstat,
    describeChecks(item),
    item.attempts > 0 && count(item.attempts, 'attempt'),
    formatUsd(item.costUsd),
  ].flatMap((fact) => fact || [])

export const describeCountsOf = ({ underWay, blocked, costUsd }: Report): string =>
  [
    `${formatUsd(costUsd)} on models`,
    `${underWay} under way`,
    ...(blocked > 0 ? [`${blocked} blocked`] : []),
  ].join(', ')
