import { getGoal } from '../../db/goals/goals.ts'
import { noteAnswer } from '../../db/leases/tool-calls.ts'
import type { LeaseRow } from '../../db/schema/index.ts'
import { getDispatchRow } from '../../db/store/rows.ts'
import { checkPolicy } from '../../shared/admission/gates.ts'
import type { DraftedPlan } from '../../shared/contracts/delegation.ts'
import { OPEN_POLICY } from '../../shared/contracts/policy.ts'
import { invalidFields } from '../../shared/errors/errors.ts'
import { findPlanFaults, toTaskFile } from '../../shared/planning/check-plan.ts'
import { PLAIN_TERMS } from '../../shared/planning/terms.ts'
import type { ApiContext } from '../http/context.ts'

/** Checks a planner's tasks against the repository and the goal, and notes them as a task file. */
export async function takePlan(
  { store, mirrors }: ApiContext,
  lease: LeaseRow,
  plan: DraftedPlan,
): Promise<void> {
  const { repository, baseCommit, goalId, defaults } = await getDispatchRow(store.db, lease.dispatchId)
  const policy = goalId ? (await getGoal(store.db, goalId)).policy : OPEN_POLICY
  const mirror = mirrors.of(repository)
  await mirror.fetch(repository, baseCommit)
  const paths = (await mirror.git(['ls-tree', '-r', '-t', '-z', '--name-only', baseCommit])).split('\0')
  const faults = [
    ...findPlanFaults(plan, new Set(paths)),
    ...plan.tasks.flatMap(({ writeScopes, domain }, n) => {
      const refusal = checkPolicy({ ...PLAIN_TERMS, writeScopes, domain }, policy)
      return refusal ? { field: `tasks[${n}]`, message: refusal.message } : []
    }),
  ]
  if (faults.length > 0) throw invalidFields('invalid_request', faults)
  await noteAnswer(store, lease, { plan: toTaskFile(plan, defaults.validate) })
}
