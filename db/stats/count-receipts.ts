import { and, count, eq, isNull, sql } from 'drizzle-orm'
import type { AgentContext } from '../../shared/contracts/agent-context.ts'
import { attempts, children, dispatches } from '../schema/index.ts'
import type { Db } from '../store/store.ts'

/** Of one dispatch, or else of the open ones; with a `coordinator`, only of its own. */
export async function countReceipts(
  db: Db,
  { dispatchId, coordinator }: { dispatchId: string | undefined; coordinator: string | undefined },
): Promise<AgentContext['receipts']> {
  const status = sql<string | null>`${attempts.evidence} ->> 'status'`
  const rows = await db
    .select({ state: children.state, status, n: count() })
    .from(children)
    .innerJoin(dispatches, eq(dispatches.id, children.dispatchId))
    .leftJoin(attempts, and(eq(attempts.childId, children.id), eq(attempts.number, children.attempt)))
    .where(
      and(
        dispatchId ? eq(dispatches.id, dispatchId) : isNull(dispatches.finishedAt),
        coordinator ? eq(dispatches.coordinator, coordinator) : undefined,
      ),
    )
    .groupBy(children.state, status)
  const counts: AgentContext['receipts'] = { children: {}, evidence: {} }
  for (const { state, status, n } of rows) {
    counts.children[state] = (counts.children[state] ?? 0) + n
    if (status) counts.evidence[status] = (counts.evidence[status] ?? 0) + n
  }
  return counts
}

export function countOpenChildren(db: Db) {
  return db
    .select({ state: children.state, n: count() })
    .from(dispatches)
    .innerJoin(children, eq(children.dispatchId, dispatches.id))
    .where(isNull(dispatches.summarizedAt))
    .groupBy(children.state)
}
