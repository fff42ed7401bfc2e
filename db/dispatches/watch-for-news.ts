import { and, eq } from 'drizzle-orm'
import { needsOperator } from '../../shared/blockers.ts'
import { isFinal } from '../../shared/lifecycle.ts'
import { children } from '../schema/index.ts'
import type { Db } from '../store.ts'
import { getDispatchRow } from './read-dispatches.ts'

/** Gives a check of whether a dispatch has ended, has work that `peer` may accept, or has newly come to need a person. */
export function watchForNews(db: Db, id: string, peer: string | undefined): () => Promise<boolean> {
  let known: Set<string> | undefined
  return async () => {
    const { stage, authors, blockedBy } = children
    const waiting = await db
      .select({ id: children.id, stage, authors, blockedBy })
      .from(children)
      .where(and(eq(children.dispatchId, id), eq(children.state, 'queued')))
    const stuck = waiting.flatMap(({ id, blockedBy }) => (blockedBy && needsOperator(blockedBy) ? id : []))
    known ??= new Set(stuck)
    return (
      stuck.some((id) => !known?.has(id)) ||
      waiting.some(({ stage, authors }) => stage === 'acceptance' && !authors.includes(peer ?? '')) ||
      isFinal((await getDispatchRow(db, id)).state)
    )
  }
}
