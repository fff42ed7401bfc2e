import type { Tried } from '../../../db/forges/backlogs.ts'
import { isFinal } from '../../../shared/contracts/phases.ts'
import { blockedBy, type Failure } from '../../../shared/contracts/receipts.ts'
import { isPersonal } from '../../../shared/lifecycle/blockers.ts'
import { count } from '../../../shared/text/text.ts'

/** One refusal may be about one change. So many in a row are about the repository, and more work would be wasted. */
const FAILURES_IN_A_ROW = 3

const isUnderWay = ({ claim, child }: Tried): boolean =>
  claim === 'wanted' || (child !== null && !isFinal(child))

/** How a backlog stands by its own records, before the forge is asked. */
export function assessBacklog(
  tried: readonly Tried[],
  { concurrency, limit }: { concurrency: number; limit: number },
) {
  const underWay = tried.filter(isUnderWay)
  // A question may wait all night, and must not keep the other issues waiting with it.
  const asking = underWay.filter(({ blockedBy }) => blockedBy && isPersonal(blockedBy))
  const claiming = underWay.filter(({ claim }) => claim === 'wanted').length
  const taken = tried.filter(({ childId }) => childId !== null).length
  const publishing = tried.filter(({ publication }) => publication === 'pending').length
  // A forge that is slow to take pull requests slows the taking of issues.
  const slots = publishing >= concurrency ? 0 : concurrency - underWay.length + asking.length
  return {
    capacity: Math.min(slots, limit - taken - claiming),
    claiming,
    /** Issues that will become pull requests, but that admission does not count yet. */
    unbegun: underWay.filter(({ attempt }) => !attempt).length,
    isFull: taken >= limit,
    isIdle: underWay.length + publishing === 0,
    awaitsPerson:
      asking.length > 0 && asking.length === underWay.length + publishing
        ? blockedBy(
            'needs_input',
            `No other issue is free, and ${count(asking.length, 'child waits', 'children wait')} for a person.`,
          )
        : undefined,
    breakdown: findBreakdown(tried),
  }
}

function findBreakdown(tried: readonly Tried[]): Failure | undefined {
  const last = tried
    .filter(({ publication }) => publication && publication !== 'pending')
    .slice(-FAILURES_IN_A_ROW)
  const [error, ...others] = last.flatMap(
    ({ publication, publicationError }) => (publication === 'failed' && publicationError) || [],
  )
  if (!error || others.length + 1 < FAILURES_IN_A_ROW) return undefined
  return {
    code: error.code,
    message: `${FAILURES_IN_A_ROW} results in a row could not be published. ${error.message}`,
  }
}
