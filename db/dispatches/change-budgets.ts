import { eq } from 'drizzle-orm'
import type { Budgets } from '../../shared/config/schema.ts'
import type { BudgetChange } from '../../shared/contracts/dispatch-request.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { checkConcurrency } from '../../shared/planning/plan.ts'
import { toNanos, toUsd } from '../../shared/units/money.ts'
import { wakeBacklog } from '../forges/backlogs.ts'
import type { ChildRow } from '../schema/index.ts'
import { budgetAccounts, children, type DispatchRow, dispatches } from '../schema/index.ts'
import type { Change } from '../store/change.ts'
import { changeDispatch } from '../store/change.ts'
import type { Store } from '../store/store.ts'

export async function changeBudgets(
  store: Store,
  id: string,
  wanted: BudgetChange,
  limits: Budgets,
): Promise<void> {
  await changeDispatch(store, id, async (change, dispatch) => {
    if (isFinal(dispatch.state)) {
      throw new OxfleetError('dispatch_final', `The dispatch is already ${dispatch.state}.`)
    }
    await applyBudgets(change, dispatch, wanted, limits)
    await wakeBacklog(change, id)
  })
}

export async function applyBudgets(
  change: Change,
  dispatch: Pick<DispatchRow, 'id' | 'conversationId' | 'accountId' | 'hasOwnCeiling' | 'watchId'>,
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
    if (dispatch.watchId) {
      const message =
        "Its ceiling is its watch's, for each day. To change that, give the watch another dailyCostUsd, or run it again with another --cost-ceiling."
      throw new OxfleetError('ceiling_is_daily', message)
    }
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

/** Gives the children of a retry a new ceiling, which is their task's from then on. */
export async function setTaskCeiling(
  { tx }: Change,
  retried: ChildRow,
  dispatchId: string,
  usd: number,
): Promise<void> {
  const cap = { id: retried.capAccountId ?? `task ${retried.id}`, ceiling: toNanos(usd) }
  await tx.insert(budgetAccounts).values(cap).onConflictDoUpdate({ target: budgetAccounts.id, set: cap })
  await tx.update(children).set({ capAccountId: cap.id }).where(eq(children.dispatchId, dispatchId))
}
