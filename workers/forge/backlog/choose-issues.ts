import type { Tried } from '../../../db/forges/backlogs.ts'
import type { Wanted } from '../../../db/forges/claims.ts'
import { isFinal } from '../../../shared/contracts/phases.ts'
import type { BacklogStatus } from '../../../shared/contracts/receipts.ts'
import { blockedBy, type Failure } from '../../../shared/contracts/receipts.ts'
import { findNamedBlockers, SETTLED_LABELS } from '../../../shared/forges/backlog.ts'
import type { IssueTracker } from '../../../shared/forges/contract/issues.ts'
import { hasLabel, type Issue, type Prerequisite } from '../../../shared/forges/contract/issues.ts'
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

interface Survey {
  /** The open issues with the backlog's labels, oldest first. */
  issues: readonly Issue[]
  claimed: ReadonlyMap<number, string>
  tried: readonly Tried[]
}

/**
 * The next `capacity` issues to claim, and why each that was passed over on the way is left. An issue waits for a blocker
 * that this dispatch is working until that has a pull request, so a failure below leaves it untouched.
 */
export async function chooseIssues(
  tracker: IssueTracker,
  { issues, claimed, tried }: Survey,
  capacity: number,
) {
  const own = new Set(tried.map(({ issue }) => issue))
  const stackable = new Set(
    tried.flatMap(({ issue, publication, pullRequest }) =>
      publication === 'published' && pullRequest !== 'closed' ? [issue] : [],
    ),
  )
  const known = new Map<number, Issue | undefined>(issues.map((issue) => [issue.number, issue]))

  async function listBlockers(issue: Issue): Promise<Prerequisite[]> {
    const blockers = await tracker.listPrerequisites(issue)
    for (const number of findNamedBlockers(issue.body)) {
      if (number === issue.number || blockers.some((blocker) => blocker.number === number)) continue
      if (!known.has(number)) known.set(number, await tracker.find(number))
      const blocker = known.get(number)
      if (blocker) blockers.push(blocker)
    }
    return blockers
  }

  const chosen: Wanted[] = []
  const left: BacklogStatus['left'] = []
  for (const issue of issues) {
    if (chosen.length >= capacity) break
    const { number, url } = issue
    const leave = (reason: string) => left.push({ number, url, reason })
    if (own.has(number)) continue
    const settled = SETTLED_LABELS.find((name) => hasLabel(issue.labels, name))
    if (settled) leave(`it carries the label ${settled}`)
    else if (claimed.has(number)) leave('it is claimed')
    else {
      const blockers = await listBlockers(issue)
      const after = blockers.flatMap(({ number }) =>
        number !== null && stackable.has(number) ? [number] : [],
      )
      const others = blockers.filter(({ number }) => number === null || !stackable.has(number))
      const open = others
        .filter(({ isOpen }) => isOpen)
        .map(({ number, url }) => (number === null ? url : `#${number}`))
      if (open.length > 0) leave(`it is blocked by ${open.join(', ')}`)
      else chosen.push({ issue: number, after, needsBase: after.length > 0 && others.length > 0 })
    }
  }
  return { chosen, left }
}
