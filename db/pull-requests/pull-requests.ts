import { randomUUID } from 'node:crypto'
import { isDeepStrictEqual } from 'node:util'
import { and, arrayContains, count, eq, gt, inArray, isNull, ne, notInArray, or } from 'drizzle-orm'
import { FINAL_STATES, isFinal } from '../../shared/contracts/phases.ts'
import type { PullRequestLink } from '../../shared/contracts/receipts.ts'
import { wakePullRequestClaims } from '../forges/claims.ts'
import { children, dispatches, type PullRequestRow, publications, pullRequests } from '../schema/index.ts'
import type { Change } from '../store/change.ts'
import { only } from '../store/sql.ts'
import type { Db } from '../store/store.ts'
import { lookAgain } from './look-again.ts'
import { updatePublication } from './publications.ts'

export async function planPullRequest(
  { tx }: Change,
  plan: Pick<PullRequestRow, 'childId' | 'forgeRepository' | 'branch' | 'basePulls' | 'holds'>,
): Promise<PullRequestRow> {
  const row = only(
    await tx
      .insert(pullRequests)
      .values({ id: randomUUID(), state: 'planned', ...plan })
      .returning(),
  )
  await tx.update(children).set({ pullRequestId: row.id }).where(eq(children.id, plan.childId))
  return row
}

export const getPullRequest = async (db: Db, id: string): Promise<PullRequestRow> =>
  only(await db.select().from(pullRequests).where(eq(pullRequests.id, id)))

/** The children whose work goes to a pull request, oldest first. */
export function listAuthors(db: Db, pullRequestId: string) {
  return db
    .select({ child: children, publication: publications })
    .from(children)
    .leftJoin(publications, eq(publications.childId, children.id))
    .where(eq(children.pullRequestId, pullRequestId))
    .orderBy(children.createdAt)
}
export type Author = Awaited<ReturnType<typeof listAuthors>>[number]

export const isAtWork = ({ child, publication }: Author): boolean =>
  !isFinal(child.state) || publication?.state === 'pending'

export const isWorkedOn = async (db: Db, pullRequestId: string): Promise<boolean> =>
  (await listAuthors(db, pullRequestId)).some(isAtWork)

const isOpenIn = (forgeRepository: string) =>
  and(eq(pullRequests.forgeRepository, forgeRepository), eq(pullRequests.state, 'open'))

export const listOpenPullRequests = (db: Db, forgeRepository: string): Promise<PullRequestRow[]> =>
  db.select().from(pullRequests).where(isOpenIn(forgeRepository))

export const countOpenPullRequests = async (db: Db, forgeRepository: string): Promise<number> =>
  db.$count(pullRequests, isOpenIn(forgeRepository))

/** The open pull requests that are stacked right on this one. */
export function listDependents(db: Db, { id, forgeRepository }: PullRequestRow) {
  return db
    .select({ id: pullRequests.id })
    .from(pullRequests)
    .where(and(isOpenIn(forgeRepository), arrayContains(pullRequests.basePulls, [id])))
}

type Patch = Partial<
  Pick<PullRequestRow, 'basePulls' | 'holds' | 'head' | 'mergeCommit' | 'version' | 'cleanWith'>
> & {
  link?: Partial<PullRequestLink>
}

/** Stores what has been learnt of a pull request, on the receipts of all its children too. */
export async function updatePullRequest(change: Change, id: string, patch: Patch): Promise<PullRequestRow> {
  const { tx, now } = change
  const before = await getPullRequest(tx, id)
  const link = before.link && { ...before.link, ...patch.link }
  const changedAt = (patch.head ?? before.head) === before.head ? before.changedAt : now
  const set = { ...patch, link, state: link?.state ?? before.state, changedAt }
  const row = only(await tx.update(pullRequests).set(set).where(eq(pullRequests.id, id)).returning())
  for (const { child, publication } of await listAuthors(tx, id)) {
    if (publication && !isDeepStrictEqual(publication.pullRequest, link)) {
      await updatePublication(change, child, { pullRequest: link })
    }
  }
  if (row.state !== before.state || row.head !== before.head) {
    for (const dependent of await listDependents(tx, row)) await lookAgain(change, dependent.id)
  }
  if (before.state === 'open' && row.state !== 'open') {
    await wakePullRequestClaims(change, id)
    change.wake({ queue: 'admission' })
  }
  return row
}

export async function linkPullRequest(
  change: Change,
  id: string,
  found: Pick<PullRequestLink, 'number' | 'url' | 'base'>,
) {
  const { number, url, base } = found
  // Should it have been closed already, its watch finds that out, and does what then has to be done.
  const link: PullRequestLink = {
    number,
    url,
    base,
    state: 'open',
    followUps: [],
    notice: null,
    failedChecks: null,
  }
  await change.tx.update(pullRequests).set({ link }).where(eq(pullRequests.id, id))
  return updatePullRequest(change, id, {})
}

/** For each repository, its open pull requests and the work under way that will add to them. */
export async function countUnreviewed(db: Db, keys: string[]): Promise<Map<string | null, number>> {
  const counts = new Map<string | null, number>()
  if (keys.length === 0) return counts
  const isUnderWay = and(
    gt(children.attempt, 0),
    isNull(children.parentId),
    notInArray(children.state, [...FINAL_STATES]),
  )
  const open = db
    .select({ key: pullRequests.forgeRepository, n: count() })
    .from(pullRequests)
    .where(and(inArray(pullRequests.forgeRepository, keys), eq(pullRequests.state, 'open')))
    .groupBy(pullRequests.forgeRepository)
  const coming = db
    .select({ key: dispatches.forgeRepository, n: count() })
    .from(dispatches)
    .innerJoin(children, eq(children.dispatchId, dispatches.id))
    .leftJoin(publications, eq(publications.childId, children.id))
    .leftJoin(pullRequests, eq(pullRequests.id, children.pullRequestId))
    .where(
      and(
        isNull(dispatches.summarizedAt),
        inArray(dispatches.forgeRepository, keys),
        or(isUnderWay, eq(publications.state, 'pending')),
        or(isNull(pullRequests.state), ne(pullRequests.state, 'open')),
      ),
    )
    .groupBy(dispatches.forgeRepository)
  // One statement, so that a pull request that opens just then is counted once.
  for (const { key, n } of await coming.unionAll(open)) counts.set(key, (counts.get(key) ?? 0) + n)
  return counts
}
