import { z } from 'zod'
import { readHours } from '../units/calendar.ts'
import { formatUsd } from '../units/money.ts'
import { nameActor } from './acts.ts'
import { costCeilingUsd, dispatchRequest, labels } from './dispatch-request.ts'
import { strictObject } from './parse.ts'
import { failure, time } from './receipts.ts'

const hours = z
  .string()
  .refine(readHours, 'must be like "22:00-06:00", or "22:00-06:00 Europe/Oslo", with two different times')

/** A repository's `watch` in the config. */
export const watchTerms = strictObject({
  labels: labels.default(['oxfleet']),
  dailyCostUsd: costCeilingUsd.optional(),
  hours: hours.optional(),
})

export const watchRequest = strictObject({
  /** Each time that there are issues to take, this is dispatched. */
  dispatch: dispatchRequest
    .refine(({ backlog }) => backlog, { path: ['backlog'], error: 'is required' })
    .refine(({ costCeilingUsd }) => costCeilingUsd === undefined, {
      path: ['costCeilingUsd'],
      error: 'cannot go with a watch, which has dailyCostUsd',
    }),
  ...watchTerms.omit({ labels: true }).shape,
})
export type WatchRequest = z.infer<typeof watchRequest>

export const watchView = z
  .object({
    id: z.uuid(),
    repository: z.string(),
    labels: z.array(z.string()),
    dailyCostUsd: z.number(),
    /** Since midnight UTC. */
    spentTodayUsd: z.number(),
    /** It takes no issue until the next day, or a higher ceiling. */
    isOutOfMoney: z.boolean(),
    hours: z.string().nullable(),
    /** `resting` is outside its hours, and `troubled` has an `error`. */
    state: z.enum(['watching', 'working', 'resting', 'troubled', 'stopped']),
    error: failure.nullable(),
    /** When it next begins a dispatch, after one that went wrong. */
    retryAt: time.nullable(),
    /** Its latest. */
    dispatchId: z.uuid().nullable(),
    /** It comes from the config. */
    isConfigured: z.boolean(),
    by: z.string(),
    stoppedBy: z.string().nullable(),
  })
  .meta({ id: 'Watch' })
export type WatchView = z.infer<typeof watchView>

export function describeWatch(watch: WatchView): string {
  const { id, repository, labels, dailyCostUsd, spentTodayUsd, hours, state, error, retryAt, dispatchId } =
    watch
  const broke = watch.isOutOfMoney && 'It waits for midnight UTC, or for a higher ceiling.'
  const doing = {
    watching: broke || 'It waits for an issue.',
    working: broke || `It is at work in dispatch ${dispatchId}.`,
    resting: 'It is outside its hours.',
    troubled: `It cannot take issues${retryAt ? ` before ${retryAt.replace(/\.\d+/, '')}` : ', and keeps trying'}. ${error?.message}`,
    stopped: `It is stopped${watch.stoppedBy ? `, by ${nameActor(watch.stoppedBy)}` : ''}, and takes no more issues.`,
  }
  const which =
    labels.length > 0 ? `issues labelled ${labels.map((name) => `"${name}"`).join(' and ')}` : 'all issues'
  return [
    `Watch ${id.slice(0, 8)} on ${repository}: ${which}${hours ? `, ${hours}` : ''}, set up by ${nameActor(watch.by)}.`,
    `${formatUsd(spentTodayUsd)} of today's ${formatUsd(dailyCostUsd)} is spent. ${doing[state]}`,
  ].join('\n')
}
