import { and, eq, inArray, isNull, type SQL, sql } from 'drizzle-orm'
import { harnessOf } from '../../shared/config/profiles.ts'
import { isSameRepository } from '../../shared/config/repositories.ts'
import type { Config } from '../../shared/config/schema.ts'
import { OxfleetError, succeeds } from '../../shared/errors/errors.ts'
import type { Mirrors } from '../../shared/git/mirror.ts'
import { findGraveConcern } from '../../shared/lifecycle/concerns.ts'
import { defuseCommitMessage, scrub } from '../../shared/text/safe-text.ts'
import { clip, oneLine } from '../../shared/text/text.ts'
import { findCheckpoint, restoreWork } from '../checkpoints/restore-work.ts'
import { readContinuations } from '../dispatches/continue-children.ts'
import { findPublication } from '../pull-requests/publications.ts'
import { findBaseChildren } from '../pull-requests/stack.ts'
import {
  type ChildRow,
  children,
  dependencies,
  dispatches,
  type LandingWork,
  landings,
  publications,
  pullRequests,
} from '../schema/index.ts'
import { findLastCompleted, getChildRow, getDispatchRow, getTask } from '../store/rows.ts'
import { isAmong } from '../store/sql.ts'
import type { Db } from '../store/store.ts'

const SUMMARY_LENGTH = 4000

export interface Setting {
  config: Config
  /** What must not get into a commit's message. */
  secrets: readonly string[]
}

/** The children that have a published branch, oldest first, with what has become of each. */
const listResults = (db: Db, where: SQL | undefined) =>
  db
    .select({
      child: children,
      repository: dispatches.repository,
      baseRef: dispatches.baseRef,
      followsUp: dispatches.followsUp,
      landing: landings.state,
      pull: pullRequests,
      isOutdone: sql<boolean>`exists (select 1 from ${children} heir where heir.continues = ${children.id} and heir.state = 'completed')`,
      isSentBack: sql<boolean>`exists (select 1 from ${children} heir join ${dispatches} d on d.id = heir.dispatch_id
        where heir.continues = ${children.id} and d.origin = 'retry' and heir.finished_at is null)`,
      isIntegration: sql<boolean>`exists (select 1 from ${dependencies} d where d.child_id = ${children.id} and d.kind = 'integrated')`,
    })
    .from(dispatches)
    .innerJoin(children, eq(children.dispatchId, dispatches.id))
    .innerJoin(publications, and(eq(publications.childId, children.id), eq(publications.state, 'published')))
    .leftJoin(landings, eq(landings.id, children.landingId))
    .leftJoin(pullRequests, eq(pullRequests.id, children.pullRequestId))
    .where(and(isNull(children.parentId), where))
    .orderBy(dispatches.serial, children.wave, children.position)
export type Result = Awaited<ReturnType<typeof listResults>>[number]

/** Those of a repository however it is spelled, of a dispatch and those that go on from it, or of some children. */
export async function findResults(
  db: Db,
  config: Config,
  which: { repository: string } | { rootId: string } | { ids: string[] },
): Promise<Result[]> {
  if ('ids' in which) return listResults(db, isAmong(children.id, which.ids))
  if ('rootId' in which) return listResults(db, eq(dispatches.rootId, which.rootId))
  const spellings = await db.selectDistinct({ url: dispatches.repository }).from(dispatches)
  const same = spellings.flatMap(({ url }) => (isSameRepository(config, url, which.repository) ? url : []))
  return listResults(db, inArray(dispatches.repository, same))
}

/** The child with which a piece of work began: that of its pull request, or the one that a repair goes back to. */
export async function findFirst(db: Db, child: ChildRow): Promise<ChildRow> {
  const { followsUp } = await getDispatchRow(db, child.dispatchId)
  return followsUp ? getChildRow(db, followsUp) : child
}

/** The last of a child's retries whose work has been published, or else the child itself. */
export async function findLatest(db: Db, child: ChildRow): Promise<ChildRow> {
  const later = (await readContinuations(db, [child.id]))(child.id)
  for (const { id } of later.toReversed()) {
    if ((await findPublication(db, id))?.state === 'published') return getChildRow(db, id)
  }
  return child
}

/** Whether a person has had the work retried, whatever has come of that. */
export async function wasSentBack(db: Db, id: string): Promise<boolean> {
  const retries = await db
    .select({ id: children.id })
    .from(children)
    .innerJoin(dispatches, eq(dispatches.id, children.dispatchId))
    .where(and(eq(children.continues, id), eq(dispatches.origin, 'retry'), isNull(dispatches.followsUp)))
  return retries.length > 0
}

export async function findTarget(db: Db, child: ChildRow) {
  const { repository, baseRef } = await getDispatchRow(db, (await findFirst(db, child)).dispatchId)
  return { repository, branch: baseRef.replace(/^refs\/heads\//, '') }
}

export async function describeWork(
  db: Db,
  { config, secrets }: Setting,
  child: ChildRow,
): Promise<LandingWork> {
  const { id, result, profile } = child
  if (!result?.branch || (await findPublication(db, id))?.state !== 'published') {
    throw new OxfleetError(
      'not_landable',
      `"${clip(child.taskId, 100)}" has no published branch. It is ${child.state}.`,
    )
  }
  const [task, first, dispatch] = await Promise.all([
    getTask(db, id),
    findFirst(db, child),
    getDispatchRow(db, child.dispatchId),
  ])
  const validate = result.validation.map(({ command }) => command)
  const summary = harnessOf(config, profile).hasConversation ? (first.result?.summary ?? '') : ''
  const words = [
    clip(oneLine(first.title), 200) || 'Untitled task',
    clip(scrub(summary, secrets).trim(), SUMMARY_LENGTH),
  ]
  // A repair has taken the target in, and a forge merges by history alone.
  const earlier =
    dispatch.followsUp || child.pullRequestId
      ? []
      : [...(await findBaseChildren(db, id)), await findLanded(db, child)]
  return {
    childId: id,
    head: result.commit,
    replaced: earlier.flatMap((one) => one?.result?.commit ?? []),
    setup: task.setup,
    validate,
    shared: validate.filter((command) => dispatch.defaults.validate.includes(command)),
    message: defuseCommitMessage([...words, `Oxfleet-Child: ${first.id}`].filter(Boolean).join('\n\n')),
    concern: findGraveConcern(result)?.message ?? null,
  }
}

/** The work that a retry goes on from, if that has landed already. */
async function findLanded(db: Db, { continues }: ChildRow): Promise<ChildRow | undefined> {
  const earlier = await findLastCompleted(db, continues)
  if (!earlier) return undefined
  const isLanded = and(
    eq(landings.id, earlier.landingId ?? earlier.id),
    inArray(landings.state, ['landed', 'staged']),
  )
  return (await db.$count(landings, isLanded)) > 0 ? earlier : findLanded(db, earlier)
}

/** A task that an integration has merged, and that was then discarded. */
export async function findDiscardedPart(db: Db, integrationId: string) {
  const [part] = await db
    .select({ taskId: children.taskId })
    .from(dependencies)
    .innerJoin(children, eq(children.id, dependencies.dependsOnId))
    .innerJoin(landings, eq(landings.id, children.landingId))
    .where(
      and(
        and(eq(dependencies.childId, integrationId), eq(dependencies.kind, 'integrated')),
        and(eq(children.state, 'completed'), eq(landings.state, 'discarded')),
      ),
    )
  return part
}

/** Brings the commit of a result into this process's mirror. Its branch is asked only when its checkpoint has been removed. */
export async function restoreResult(
  db: Db,
  mirrors: Mirrors,
  repository: string,
  work: Pick<LandingWork, 'childId' | 'head'>,
) {
  const checkpoint = await findCheckpoint(db, work.childId)
  if (checkpoint) return void (await restoreWork(db, mirrors, checkpoint))
  const mirror = mirrors.of(repository)
  if (await succeeds(mirror.fetch(repository, work.head))) return
  // A repository that is only out of reach says so here.
  await mirror.ask(['ls-remote', '--', repository, 'HEAD'])
  throw new OxfleetError(
    'work_expired',
    `Its checkpoint has been pruned, and the repository no longer has its commit ${work.head.slice(0, 10)}.`,
  )
}
