import { and, eq, inArray, type SQL, sql } from 'drizzle-orm'
import { type LandingView, OPEN_LANDING_STATES } from '../../shared/contracts/landing.ts'
import { clip, hideUrlCredentials } from '../../shared/text/text.ts'
import {
  children,
  dispatches,
  type LandingRow,
  landingQueues,
  landings,
  pullRequests,
  type QueueRow,
} from '../schema/index.ts'
import { type Change, subjectOf } from '../store/change.ts'
import { isAmong, only } from '../store/sql.ts'
import type { Db } from '../store/store.ts'

export const getQueue = async (db: Db, id: string): Promise<QueueRow> =>
  only(await db.select().from(landingQueues).where(eq(landingQueues.id, id)))

export async function updateQueue(
  { tx }: Change,
  id: string,
  patch: Partial<Pick<QueueRow, 'train' | 'pause'>>,
) {
  await tx.update(landingQueues).set(patch).where(eq(landingQueues.id, id))
}

export const findLanding = async (db: Db, id: string | null): Promise<LandingRow | undefined> =>
  id ? (await db.select().from(landings).where(eq(landings.id, id))).at(0) : undefined

const selectEntries = (db: Db, where: SQL | undefined) =>
  db
    .select({
      landing: landings,
      pull: pullRequests,
      taskId: children.taskId,
      conversationId: children.conversationId,
    })
    .from(landings)
    .innerJoin(children, eq(children.id, landings.id))
    .leftJoin(pullRequests, eq(pullRequests.id, children.pullRequestId))
    .where(where)
    .orderBy(landings.serial)

/** What a queue has yet to land, in the order of asking, and the landings that those build on. */
export async function readEntries(db: Db, queueId: string) {
  const isOpen = inArray(landings.state, [...OPEN_LANDING_STATES])
  const open = await selectEntries(db, and(eq(landings.queueId, queueId), isOpen))
  const below = await selectEntries(
    db,
    isAmong(
      landings.id,
      open.flatMap(({ landing }) => landing.after),
    ),
  )
  const flatten = ({ landing, ...rest }: (typeof open)[number]) => ({ ...landing, ...rest })
  return { open: open.map(flatten), below: below.map(flatten) }
}

export type LandingPatch = Partial<Omit<LandingRow, 'id' | 'serial' | 'createdAt' | 'version'>>

/** With a `version`, nothing changes unless the landing is still of that. Without, the version is raised. */
export async function updateLanding(change: Change, id: string, patch: LandingPatch, version?: number) {
  const { tx } = change
  const before = await findLanding(tx, id)
  if (!before || (version !== undefined && version !== before.version)) return
  const set = { ...patch, version: version ?? before.version + 1 }
  const row = only(await tx.update(landings).set(set).where(eq(landings.id, id)).returning())
  // Work that was discarded and is asked for again has its whole time of retention anew.
  if (before.state === 'discarded')
    await tx.update(children).set({ settledAt: null }).where(eq(children.landingId, id))
  if (row.state !== before.state || row.reason !== before.reason) await announceLanding(change, row)
}

export async function announceLanding(
  change: Change,
  { id, state, commit, reason }: LandingRow,
): Promise<void> {
  const sharing = await change.tx
    .select({ id: children.id, dispatchId: children.dispatchId, conversationId: children.conversationId })
    .from(children)
    .where(eq(children.landingId, id))
  for (const child of sharing)
    change.record(subjectOf(child), { type: 'landing.changed', data: { state, commit, reason } })
}

export const ofRoot = (id: string): SQL =>
  sql`${landings.id} in (select c.landing_id from ${dispatches} d join ${children} c on c.dispatch_id = d.id where d.root_id = ${id})`

export const withIds = (ids: string[]): SQL => isAmong(landings.id, ids)

export const isUnsettled = (): SQL => inArray(landings.state, [...OPEN_LANDING_STATES])

export async function listLandings(db: Db, where: SQL): Promise<LandingView[]> {
  const rows = await db
    .select({
      row: landings,
      queue: { repository: landingQueues.repository, target: landingQueues.branch },
      taskId: children.taskId,
      title: children.title,
    })
    .from(landings)
    .innerJoin(landingQueues, eq(landingQueues.id, landings.queueId))
    .innerJoin(children, eq(children.id, landings.id))
    .where(where)
    .orderBy(landings.serial)
  return rows.map(
    ({ row: { id, state, commit, reason, repairs, flaky, conflicts }, queue, taskId, title }) => ({
      ...{ childId: id, taskId, title: clip(title, 200), state, commit, reason, repairs, flaky, conflicts },
      repository: hideUrlCredentials(queue.repository),
      target: queue.target,
    }),
  )
}
