import { and, eq, inArray, ne } from 'drizzle-orm'
import { alias } from 'drizzle-orm/pg-core'
import { childFacts } from '../../shared/contracts/events.ts'
import type { Overview } from '../../shared/contracts/overview.ts'
import type { State } from '../../shared/contracts/phases.ts'
import { nameConcerns } from '../../shared/lifecycle/concerns.ts'
import { clip } from '../../shared/text/text.ts'
import { asOfNow } from '../events/read-events.ts'
import { children, dependencies, journal, publications } from '../schema/index.ts'
import { getDispatchRow } from '../store/rows.ts'
import type { Db } from '../store/store.ts'
import { getDispatch } from './read-dispatches.ts'

/** An error may hold a whole test log, and only its start is shown among a thousand others. */
const SHOWN_LENGTH = 300

export async function readOverview(db: Db, id: string): Promise<Overview> {
  const { conversationId } = await getDispatchRow(db, id)
  return asOfNow(db, conversationId, async (db) => {
    const needed = alias(children, 'needed')
    const [dispatch, rows, edges, spans] = await Promise.all([
      getDispatch(db, id),
      db
        .select({
          id: children.id,
          taskId: children.taskId,
          title: children.title,
          issue: children.issue,
          wave: children.wave,
          state: children.state,
          phase: children.phase,
          blockedBy: children.blockedBy,
          error: children.error,
          result: children.result,
          publication: {
            state: publications.state,
            pullRequest: publications.pullRequest,
            error: publications.error,
          },
        })
        .from(children)
        .leftJoin(publications, eq(publications.childId, children.id))
        .where(eq(children.dispatchId, id))
        .orderBy(children.position),
      db
        .select({ childId: children.id, taskId: needed.taskId })
        .from(children)
        .innerJoin(dependencies, eq(dependencies.childId, children.id))
        .innerJoin(needed, eq(needed.id, dependencies.dependsOnId))
        .where(and(eq(children.dispatchId, id), ne(dependencies.kind, 'delegated'))),
      readSpans(db, id),
    ])
    const dependsOn = new Map(rows.map(({ id }): [string, string[]] => [id, []]))
    for (const { childId, taskId } of edges) dependsOn.get(childId)?.push(taskId)
    return {
      dispatch,
      children: rows.map(({ result, error, title, ...child }) => ({
        ...child,
        title: clip(title, SHOWN_LENGTH),
        error: error && { ...error, message: clip(error.message, SHOWN_LENGTH) },
        branch: result?.branch ?? null,
        concerns: nameConcerns(result?.concerns),
        dependsOn: dependsOn.get(child.id) ?? [],
        spans: spans.get(child.id) ?? [],
      })),
    }
  })
}

// It is picked out here because Postgres's JSON operators refuse a document with a NUL, as a command's output may have.
const stateChange = childFacts.pick({ state: true }).partial()

async function readSpans(db: Db, dispatchId: string) {
  const events = await db
    .select({
      childId: journal.childId,
      at: journal.at,
      data: journal.data,
    })
    .from(journal)
    .where(and(eq(journal.dispatchId, dispatchId), inArray(journal.type, ['child.created', 'child.changed'])))
    .orderBy(journal.id)
  const spans = new Map<string | null, { state: State; at: string }[]>()
  for (const { childId, at, data } of events) {
    const { state } = stateChange.parse(data)
    const own = spans.get(childId) ?? []
    if (state && state !== own.at(-1)?.state) spans.set(childId, [...own, { state, at: at.toISOString() }])
  }
  return spans
}
