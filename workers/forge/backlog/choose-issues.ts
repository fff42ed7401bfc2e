import type { Tried } from '../../../db/forges/backlogs.ts'
import type { Wanted } from '../../../db/forges/claims.ts'
import type { BacklogStatus } from '../../../shared/contracts/receipts.ts'
import { findNamedBlockers, SETTLED_LABELS } from '../../../shared/forges/backlog.ts'
import { type Forge, hasLabel, type Issue, type Prerequisite } from '../../../shared/forges/forge.ts'

export interface Survey {
  /** The open issues with the backlog's labels, oldest first. */
  issues: readonly Issue[]
  claimed: ReadonlyMap<number, string>
  tried: readonly Tried[]
}

/**
 * The next `capacity` issues to claim, and why each that was passed over on the way is left. An issue waits for a blocker
 * that this dispatch is working until that has a pull request, so a failure below leaves it untouched.
 */
export async function chooseIssues(forge: Forge, { issues, claimed, tried }: Survey, capacity: number) {
  const own = new Set(tried.map(({ issue }) => issue))
  const stackable = new Set(
    tried.flatMap(({ issue, publication, pullRequest }) =>
      publication === 'published' && pullRequest !== 'closed' ? [issue] : [],
    ),
  )
  const known = new Map<number, Issue | undefined>(issues.map((issue) => [issue.number, issue]))

  async function listBlockers(issue: Issue): Promise<Prerequisite[]> {
    const blockers = await forge.listPrerequisites(issue)
    for (const number of findNamedBlockers(issue.body)) {
      if (number === issue.number || blockers.some((blocker) => blocker.number === number)) continue
      if (!known.has(number)) known.set(number, await forge.findIssue(number))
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
