import { eq } from 'drizzle-orm'
import type { Budgets } from '../../shared/config/schema.ts'
import type { BudgetChange } from '../../shared/contracts/dispatch-request.ts'
import { conflict } from '../../shared/errors.ts'
import { isFinal } from '../../shared/lifecycle.ts'
import { toNanos, toUsd } from '../../shared/money.ts'
import { checkConcurrency } from '../../shared/plan.ts'
import type { Change } from '../change.ts'
import { callBacklog } from '../forges/backlogs.ts'
import { budgetAccounts, type DispatchRow, dispatches } from '../schema/index.ts'
import type { Store } from '../store.ts'
import { changeDispatch } from './change-locked.ts'

export async function changeBudgets(
  store: Store,
  id: string,
  wanted: BudgetChange,
  limits: Budgets,
): Promise<void> {
  await changeDispatch(store, id, async (change, dispatch) => {
    if (isFinal(dispatch.state)) {
      throw conflict('dispatch_final', `The dispatch is already ${dispatch.state}.`)
    }
    await applyBudgets(change, dispatch, wanted, limits)
    await callBacklog(change, id)
  })
}

export async function applyBudgets(
  change: Change,
  dispatch: Pick<DispatchRow, 'id' | 'conversationId' | 'accountId' | 'hasOwnCeiling'>,
  { concurrency, costCeilingUsd }: BudgetChange,
  limits: Budgets,
): Promise<void> {
  const { tx } = change
  const { id, conversationId, accountId } = dispatch
  if (concurrency !== undefined) {
    checkConcurrency(concurrency, dispatch.hasOwnCeiling || costCeilingUsd !== undefined, limits)
    await tx.update(dispatches).set({ concurrency }).where(eq(dispatches.id, id))
    change.record({ conversationId, dispatchId: id }, { type: 'dispatch.changed', data: { concurrency } })
  }
  if (costCeilingUsd !== undefined) {
    const ceiling = toNanos(costCeilingUsd)
    await tx.update(budgetAccounts).set({ ceiling }).where(eq(budgetAccounts.id, accountId))
    const sharing = await tx
      .update(dispatches)
      .set({ hasOwnCeiling: true })
      .where(eq(dispatches.accountId, accountId))
      .returning({ dispatchId: dispatches.id })
    for (const { dispatchId } of sharing) {
      change.record(
        { conversationId, dispatchId },
        { type: 'dispatch.changed', data: { costCeilingUsd: toUsd(ceiling) } },
      )
    }
  }
  change.wake({ queue: 'admission' })
}
