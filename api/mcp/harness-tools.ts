import { getGoal } from '../../db/goals/goals.ts'
import { whileCurrent } from '../../db/leases/leases.ts'
import {
  listAwaitedIds,
  listDelegations,
  noteAlreadyDone,
  noteQuestion,
  setDelegations,
} from '../../db/leases/tool-calls.ts'
import { listSiblings } from '../../db/lifecycle/add-children.ts'
import type { LeaseRow } from '../../db/schema/index.ts'
import { getChildRow, getDispatchRow, getTask } from '../../db/store/rows.ts'
import type { Store } from '../../db/store/store.ts'
import { checkPolicy } from '../../shared/admission/gates.ts'
import type { Config } from '../../shared/config/schema.ts'
import { readSecrets } from '../../shared/config/secrets.ts'
import type { SubTask } from '../../shared/contracts/delegation.ts'
import { HARNESS_TOOLS } from '../../shared/contracts/delegation.ts'
import { MAX_TASKS } from '../../shared/contracts/dispatch-request.ts'
import { OPEN_POLICY } from '../../shared/contracts/policy.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { mayDelegate, planSubTasks } from '../../shared/planning/delegation.ts'
import { termsOf } from '../../shared/planning/terms.ts'
import { digestOfJson } from '../../shared/runtime/digest.ts'
import { Redactor } from '../../shared/text/redact.ts'
import { count } from '../../shared/text/text.ts'
import type { ApiContext } from '../http/context.ts'

import type { Offer } from './tools.ts'

export async function offerHarnessTools(
  offer: Offer,
  { store, config, env }: ApiContext,
  lease: LeaseRow,
  onHandover: () => void,
) {
  const { repository } = await getDispatchRow(store.db, lease.dispatchId)
  const redactor = new Redactor(Object.values(readSecrets(config, repository, env).harness))
  const hidden = <Input>(input: Input): Input => JSON.parse(redactor.stringify(input))
  const { delegate, ask, already_done } = HARNESS_TOOLS
  const tool = offer('delegate', delegate.description, delegate.input, async ({ tasks }) => {
    await noteDelegation(store, lease, hidden(tasks), config)
    onHandover()
    return `Handed over ${count(tasks.length, 'task')}. Their results follow.`
  })
  if (!mayDelegate(config, await getChildRow(store.db, lease.childId))) tool.disable()
  offer('ask', ask.description, ask.input, async ({ question }) => {
    await noteQuestion(store, lease, hidden(question))
    onHandover()
    return 'The question has been put. Its answer follows.'
  })
  offer('already_done', already_done.description, already_done.input, async (claim) => {
    await noteAlreadyDone(store, lease, hidden(claim))
    return 'Noted. It counts if no file is changed and validation passes.'
  })
}

/** Notes a call of `delegate` on its lease. The same call again, as after a lost answer, adds nothing. */
function noteDelegation(store: Store, caller: LeaseRow, requests: readonly SubTask[], config: Config) {
  return whileCurrent(store, caller, async (change, lease) => {
    const { tx } = change
    const [calls, digest] = [lease.delegations ?? [], digestOfJson(requests)]
    if (calls.some((call) => call.digest === digest)) return
    const { goalId } = await getDispatchRow(tx, lease.dispatchId)
    const policy = goalId ? (await getGoal(tx, goalId)).policy : OPEN_POLICY
    if (!policy.spawning)
      throw new OxfleetError('paused', "The goal's policy has spawning off. Do this work yourself.")
    if ((await listSiblings(tx, lease.dispatchId)).length >= 2 * MAX_TASKS)
      throw new OxfleetError(
        'too_many_tasks',
        'The dispatch has as many tasks as it may. Do this work yourself.',
      )
    const made = await listAwaitedIds(tx, lease.childId, 'delegated')
    const earlier = await listDelegations(tx, lease)
    if (earlier.some((call) => call.digest === digest && call.tasks.every(({ id }) => made.includes(id)))) {
      const message = 'These very tasks have ended already. Their results are in your brief and your files.'
      throw new OxfleetError('already_delegated', message)
    }
    const siblings = [...made, ...calls.flatMap(({ tasks }) => tasks.map(({ id }) => id))]
    const tasks = planSubTasks(await getTask(tx, lease.childId), requests, siblings, config)
    const [refusal] = tasks.flatMap((task) => checkPolicy(termsOf(task), policy) ?? [])
    if (refusal) throw new OxfleetError(refusal.code, refusal.message)
    await setDelegations(change, lease, [...calls, { digest, tasks }])
  })
}
