import { and, eq } from 'drizzle-orm'
import type { DependencyKind } from '../../shared/planning/terms.ts'
import { clip } from '../../shared/text/text.ts'
import type { ChildRow } from '../schema/index.ts'
import { children, dependencies, type LeaseRow, leases } from '../schema/index.ts'
import type { Change } from '../store/change.ts'
import type { Db, Store } from '../store/store.ts'
import { whileCurrent } from './leases.ts'

const QUESTION_LENGTH = 20_000

/** Notes a call of `ask` on its lease. Several in one step make one question. */
export const noteQuestion = (store: Store, caller: LeaseRow, text: string) =>
  whileCurrent(store, caller, async ({ tx }, { id, question: earlier }) => {
    if (earlier?.includes(text)) return
    await tx
      .update(leases)
      .set({ question: earlier ? clip(`${earlier}\n\n${text}`, QUESTION_LENGTH) : text })
      .where(eq(leases.id, id))
  })

/** Notes a call of `already_done`, `review` or `plan`. It counts when the attempt passes. */
export const noteAnswer = (
  store: Store,
  caller: LeaseRow,
  answer: Partial<Pick<ChildRow, 'alreadyDone' | 'findings' | 'plan'>>,
) =>
  whileCurrent(store, caller, ({ tx }, { childId }) =>
    tx.update(children).set(answer).where(eq(children.id, childId)),
  )

export async function listAwaitedIds(db: Db, childId: string, kind?: DependencyKind): Promise<string[]> {
  const rows = await db
    .select({ taskId: children.taskId })
    .from(dependencies)
    .innerJoin(children, eq(children.id, dependencies.dependsOnId))
    .where(and(eq(dependencies.childId, childId), kind && eq(dependencies.kind, kind)))
  return rows.map(({ taskId }) => taskId)
}

/** The calls of `delegate` under all leases of an attempt. */
export async function listDelegations(db: Db, { childId, attemptId }: LeaseRow) {
  const rows = await db
    .select({ calls: leases.delegations })
    .from(leases)
    .where(and(eq(leases.childId, childId), eq(leases.attemptId, attemptId)))
  return rows.flatMap(({ calls }) => calls ?? [])
}

export const setDelegations = ({ tx }: Change, { id }: LeaseRow, delegations: LeaseRow['delegations']) =>
  tx.update(leases).set({ delegations }).where(eq(leases.id, id))
