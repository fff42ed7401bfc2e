import { z } from 'zod'
import { filledText, strictObject } from './parse.ts'

export const landingMethod = z.enum(['squash', 'merge'])
export type LandingMethod = z.infer<typeof landingMethod>

/**
 * `waiting` passes by itself, and `held` and `paused` when a person acts. `staged` work has passed, but its target is
 * checked out, and has yet to be fast-forwarded.
 */
export const LANDING_STATES = [
  ...(['queued', 'waiting', 'validating', 'repairing'] as const),
  ...(['held', 'paused', 'staged'] as const),
  ...(['landed', 'failed', 'discarded'] as const),
] as const
export type LandingState = (typeof LANDING_STATES)[number]

export const OPEN_LANDING_STATES: readonly LandingState[] = LANDING_STATES.slice(0, 7)
export const isOnItsWay = (state: LandingState): boolean => LANDING_STATES.indexOf(state) < 4
export const hasArrived = (state: LandingState): boolean => state === 'landed' || state === 'staged'
export const isDealtWith = (state: LandingState | null | undefined): boolean =>
  state === 'landed' || state === 'discarded'

export const landing = z.object({
  state: z.enum(LANDING_STATES),
  /** The commit of the target that brought the work in. */
  commit: z.string().nullable(),
  reason: z.string().nullable(),
})
export type Landing = z.infer<typeof landing>

export const landingView = landing
  .extend({
    /** The child that was asked for. */
    childId: z.uuid(),
    taskId: z.string(),
    title: z.string(),
    repository: z.string(),
    target: z.string(),
    /** How often it has gone back to its author. */
    repairs: z.int(),
    /** A validation that failed once, and passed on the same files when it was run again. */
    flaky: z.string().nullable(),
    /** The files in which it conflicts, or in a dry run would. */
    conflicts: z.array(z.string()),
  })
  .meta({ id: 'Landing' })
export type LandingView = z.infer<typeof landingView>

export const landings = z.object({ items: z.array(landingView) })

export const landOrder = strictObject({ method: landingMethod.optional(), dryRun: z.boolean().optional() })
export type LandOrder = z.infer<typeof landOrder>

export const repositoryOrder = landOrder.extend({ repository: filledText(4000) })

export const discarded = z.object({
  /** The children whose work includes it. They cannot land without it. */
  dependents: z.array(z.object({ id: z.uuid(), taskId: z.string() })),
})

export const cleaned = z.object({
  removed: z.array(z.string()),
  kept: z.array(z.object({ branch: z.string(), reason: z.string() })),
  /** The results that have landed or were discarded, by which their worktrees are known. */
  commits: z.array(z.string()),
})
export type Cleaned = z.infer<typeof cleaned>

/** The branch that stands in for a target while that is checked out. */
export const stagingBranchOf = (target: string): string => `oxfleet/landed/${target}`

export const describeLandingState = ({ state, commit, reason }: Landing): string =>
  `${state}${state === 'landed' && commit ? ` as ${commit.slice(0, 10)}` : ''}${reason ? `. ${reason}` : ''}`
