import type { Tried } from '../../../db/forges/backlogs.ts'
import type { Failure } from '../../../shared/contracts/receipts.ts'
import { isFinal } from '../../../shared/lifecycle.ts'

/** One refusal may be about one change. So many in a row are about the repository, and more work would be wasted. */
const FAILURES_IN_A_ROW = 3
/** So many failures of the work itself are about the commands or the model. It takes more once something has succeeded. */
const FAILED_WORK_IN_A_ROW = { atFirst: 5, later: 15 }

const isUnderWay = ({ claim, child }: Tried): boolean =>
  claim === 'wanted' || (child !== null && !isFinal(child))

/** How a backlog stands by its own records, before the forge is asked. */
export function findRoom(
  tried: readonly Tried[],
  { concurrency, limit }: { concurrency: number; limit: number },
) {
  const underWay = tried.filter(isUnderWay)
  const claiming = underWay.filter(({ claim }) => claim === 'wanted').length
  const taken = tried.filter(({ childId }) => childId !== null).length
  const publishing = tried.filter(({ publication }) => publication === 'pending').length
  // A forge that is slow to take pull requests slows the taking of issues.
  const slots = publishing >= concurrency ? 0 : concurrency - underWay.length
  return {
    room: Math.min(slots, limit - taken - claiming),
    claiming,
    /** Issues that will become pull requests, but that admission does not count yet. */
    unbegun: underWay.filter(({ attempt }) => !attempt).length,
    isFull: taken >= limit,
    isIdle: underWay.length + publishing === 0,
    breakdown: findBreakdown(tried) ?? findFailingWork(tried),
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

function findFailingWork(tried: readonly Tried[]): Failure | undefined {
  const judged = tried.filter(({ child }) => child === 'completed' || child === 'failed')
  const lastSuccess = judged.findLastIndex(({ child }) => child === 'completed')
  const failed = judged.slice(lastSuccess + 1)
  const limit = FAILED_WORK_IN_A_ROW[lastSuccess < 0 ? 'atFirst' : 'later']
  const lastStraw = failed[limit - 1]
  // Failures can be quicker than successes, so work that was begun before them must have its say.
  if (!lastStraw || tried.slice(0, tried.indexOf(lastStraw)).some(isUnderWay)) return undefined
  const message = `${failed.length} issues in a row failed, the last with ${failed.at(-1)?.error?.code}, so no more are taken.`
  return { code: 'work_keeps_failing', message }
}
