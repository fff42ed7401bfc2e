import { and, eq, gte, inArray, isNull, lt, not, or, sql } from 'drizzle-orm'
import { alias } from 'drizzle-orm/pg-core'
import { findSettled, SETTLED_NOTICE } from '../../shared/lifecycle/settled.ts'
import {
  children,
  dependencies,
  dispatches,
  installation,
  landings,
  output,
  publications,
  pullRequests,
} from '../schema/index.ts'
import { type Change, change } from '../store/change.ts'
import { isPlanUsed } from '../store/plans.ts'
import { isAmong } from '../store/sql.ts'
import type { Db, Store } from '../store/store.ts'
import { dropCheckpoints } from './prune-dispatches.ts'

const isTrial = sql<boolean>`coalesce(${dispatches.origin}, '') in ('proof', 'landing')`
const hasPullEnded = sql<boolean>`coalesce(${pullRequests.state}, '') in ('merged', 'closed')`
const isDismissed = sql<boolean>`(${children.isDismissed} or (${isPlanUsed}))`

/** The roots of the dispatches that may have work to mark or to prune. Without `evenOld`, only those that this release has made. */
export async function listSettling(db: Db, before: Date, evenOld: boolean): Promise<string[]> {
  const root = alias(dispatches, 'root')
  const rows = await db
    .select({ id: root.id })
    .from(children)
    .innerJoin(dispatches, eq(dispatches.id, children.dispatchId))
    .innerJoin(root, eq(root.id, dispatches.rootId))
    .leftJoin(landings, eq(landings.id, children.landingId))
    .leftJoin(pullRequests, eq(pullRequests.id, children.pullRequestId))
    .where(
      and(
        not(children.isPruned),
        or(isNull(children.settledAt), lt(children.settledAt, before)),
        or(isTrial, hasPullEnded, isDismissed, inArray(landings.state, ['landed', 'discarded'])),
        evenOld
          ? undefined
          : gte(root.createdAt, sql`(select ${installation.prunesSince} from ${installation})`),
      ),
    )
    .groupBy(root.id)
    // A round may end before the list does.
    .orderBy(sql`random()`)
  return rows.map(({ id }) => id)
}

/**
 * Notes when each child of a dispatch, or of one that goes on from it, was first found settled, and takes the checkpoints and output of
 * those that have been so since `before`.
 */
export async function pruneSettled(store: Store, rootId: string, before: Date): Promise<void> {
  // Mostly there is nothing to do, which needs no lock.
  const { conversations, changed, due } = await weigh(store.db, rootId, before)
  if (changed.length + due.length === 0) return
  await change(store, conversations, async (change) => {
    const now = await weigh(change.tx, rootId, before)
    if (now.conversations.length > conversations.length) return
    await change.tx
      .update(children)
      .set({ settledAt: sql`case when ${children.settledAt} is null then now() end` })
      .where(isAmong(children.id, now.changed))
    if (now.due.length > 0) await prune(change, now.due)
  })
}

async function weigh(db: Db, rootId: string, before: Date) {
  const { pieces, links } = await readPieces(db, rootId)
  const { settled, due } = findSettled(pieces, links, before)
  return {
    conversations: [...new Set(pieces.map(({ conversationId }) => conversationId))],
    changed: pieces.flatMap(({ id, settledAt }) => (settled.has(id) === (settledAt === null) ? id : [])),
    due: pieces.filter(({ id, isPruned }) => due.has(id) && !isPruned),
  }
}

async function readPieces(db: Db, rootId: string) {
  const pieces = await db
    .select({
      ...{ id: children.id, dispatchId: children.dispatchId, conversationId: children.conversationId },
      ...{ state: children.state, continues: children.continues, parentId: children.parentId },
      ...{ settledAt: children.settledAt, isPruned: children.isPruned },
      followsUp: dispatches.followsUp,
      isClosed: sql<boolean>`${dispatches.summarizedAt} is not null`,
      isAncillary: sql<boolean>`${isTrial} or ${children.parentId} is not null`,
      isDismissed,
      isUnpublished: sql<boolean>`coalesce(${publications.state}, 'published') <> 'published'`,
      hasPullEnded,
      landing: landings.state,
    })
    .from(dispatches)
    .innerJoin(children, eq(children.dispatchId, dispatches.id))
    .leftJoin(landings, eq(landings.id, children.landingId))
    .leftJoin(pullRequests, eq(pullRequests.id, children.pullRequestId))
    .leftJoin(publications, eq(publications.childId, children.id))
    .where(eq(dispatches.rootId, rootId))
  const ids = pieces.map(({ id }) => id)
  const edges = await db
    .select()
    .from(dependencies)
    .where(or(isAmong(dependencies.childId, ids), isAmong(dependencies.dependsOnId, ids)))
  const links = [
    ...edges.map(({ childId, dependsOnId }) => [childId, dependsOnId] as const),
    ...pieces.flatMap(({ id, continues, parentId, followsUp }) =>
      [continues, parentId, followsUp].flatMap((other) => (other ? [[id, other] as const] : [])),
    ),
  ]
  return { pieces, links }
}

async function prune(change: Change, due: { id: string; dispatchId: string; conversationId: string }[]) {
  const [ids, dispatchIds] = [due.map(({ id }) => id), due.map(({ dispatchId }) => dispatchId)]
  await change.tx.update(children).set({ isPruned: true }).where(isAmong(children.id, ids))
  await change.tx
    .delete(output)
    .where(and(isAmong(output.dispatchId, dispatchIds), isAmong(output.childId, ids)))
  const subjects = due.map(({ id, dispatchId, conversationId }) => ({
    childId: id,
    dispatchId,
    conversationId,
  }))
  await dropCheckpoints(change, subjects)
  for (const subject of subjects)
    change.print(subject, { type: 'host.notice', data: { text: SETTLED_NOTICE } })
}
