import { and, eq, inArray } from 'drizzle-orm'
import {
  children,
  claims,
  dependencies,
  type PullRequestRow,
  publications,
  pullRequests,
} from '../schema/index.ts'
import type { Db } from '../store/store.ts'

/**
 * The children on whose branches a child's own is stacked: its dependencies, less those that another of them builds
 * on. A dependency with no branch stands for its own dependencies.
 */
export async function findBaseChildren(db: Db, childId: string) {
  const readBelow = (ids: string[]) =>
    db
      .select({
        above: dependencies.childId,
        id: children.id,
        taskId: children.taskId,
        result: children.result,
        pullRequestId: children.pullRequestId,
        publication: publications.state,
      })
      .from(dependencies)
      .innerJoin(children, eq(children.id, dependencies.dependsOnId))
      .leftJoin(publications, eq(publications.childId, children.id))
      .where(and(inArray(dependencies.childId, ids), eq(dependencies.kind, 'start')))
      .orderBy(children.position)

  async function walk(from: string[], goesOn: (row: { publication: string | null }) => boolean) {
    const seen = new Map<string, Awaited<ReturnType<typeof readBelow>>[number]>()
    for (let ids = from; ids.length > 0; ) {
      const fresh = (await readBelow(ids)).filter(({ id }) => !seen.has(id))
      for (const row of fresh) seen.set(row.id, row)
      ids = fresh.filter(goesOn).map(({ id }) => id)
    }
    return seen
  }

  const reached = await walk([childId], ({ publication }) => publication === null)
  const nearest = [...reached.values()].filter(({ publication }) => publication !== null)
  if (nearest.length < 2) return nearest
  const implied = await walk(
    nearest.map(({ id }) => id),
    () => true,
  )
  return nearest.filter(({ id }) => !implied.has(id))
}

export const listIssuePullRequests = (db: Db, dispatchId: string, issues: number[]) =>
  db
    .select({ issue: claims.issue, pull: pullRequests })
    .from(claims)
    .innerJoin(children, eq(children.id, claims.childId))
    .innerJoin(pullRequests, eq(pullRequests.id, children.pullRequestId))
    .where(and(eq(claims.dispatchId, dispatchId), inArray(claims.issue, issues)))

export interface Stack {
  /** The pull requests whose merges its branch has yet to take in, nearest first. */
  merged: PullRequestRow[]
  /** The pull requests still under this one once its branch has taken those merges in. */
  unmerged: PullRequestRow[]
}

/** A base pull request that was merged hands down whatever was still below it. */
export async function readStack(db: Db, pull: PullRequestRow): Promise<Stack> {
  const stack: Stack = { merged: [], unmerged: [] }
  // The set grows as it is walked.
  const ids = new Set(pull.basePulls)
  for (const id of ids) {
    const [basePull] = await db.select().from(pullRequests).where(eq(pullRequests.id, id))
    if (basePull?.state === 'merged') for (const next of basePull.basePulls) ids.add(next)
    if (basePull) stack[basePull.state === 'merged' ? 'merged' : 'unmerged'].push(basePull)
  }
  return stack
}
