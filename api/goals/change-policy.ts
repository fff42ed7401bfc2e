import { isDeepStrictEqual } from 'node:util'
import { getGoal, setPolicy } from '../../db/goals/goals.ts'
import { listReadyHosts } from '../../db/hosts/read-hosts.ts'
import { cloudOf } from '../../shared/cloud/traits.ts'
import { heartbeat } from '../../shared/config/heartbeat.ts'
import { isCloudPool } from '../../shared/config/pools.ts'
import { explainNoLane, servedModels } from '../../shared/config/routes.ts'
import type { Goal } from '../../shared/contracts/goals.ts'
import {
  type Policy,
  type PolicyChange,
  type PolicyPreview,
  policy as policyShape,
} from '../../shared/contracts/policy.ts'
import { invalidFields, OxfleetError } from '../../shared/errors/errors.ts'
import { digestOfJson } from '../../shared/runtime/digest.ts'
import type { ApiContext } from '../http/context.ts'

/** Nothing is stored for a preview. Its id names the goal's version and the policy that would result. */
const previewIdOf = ({ id, version }: Pick<Goal, 'id' | 'version'>, policy: Policy): string =>
  `${version}-${digestOfJson([id, version, policy]).slice(-12)}`

function withChange({ config }: ApiContext, goal: Goal, change: PolicyChange): Policy {
  const { childModel } = change
  if (childModel && childModel !== goal.policy.childModel && !servedModels(config).includes(childModel)) {
    throw invalidFields('no_lane', [{ field: 'childModel', message: explainNoLane(config, childModel) }])
  }
  return { ...goal.policy, ...change }
}

export async function previewPolicy(
  api: ApiContext,
  id: string,
  change: PolicyChange,
): Promise<PolicyPreview> {
  const goal = await getGoal(api.store.db, id)
  const policy = withChange(api, goal, change)
  return {
    previewId: previewIdOf(goal, policy),
    policy,
    changed: policyShape.keyof().options.filter((key) => !isDeepStrictEqual(policy[key], goal.policy[key])),
    shortfalls: (await listSupplies(api)).filter(({ limit }) => limit < (policy.maxChildren ?? 0)),
  }
}

/** Gives the goal as it is stored afterwards. An order that is sent again finds its own result. */
export async function applyPolicy(
  api: ApiContext,
  id: string,
  previewId: string,
  change: PolicyChange,
): Promise<Goal> {
  const { db } = api.store
  const before = await getGoal(db, id)
  const policy = withChange(api, before, change)
  if (
    previewId === previewIdOf(before, policy) &&
    (isDeepStrictEqual(policy, before.policy) || (await setPolicy(db, before, policy)))
  ) {
    api.store.queues.wake([{ queue: 'admission' }])
    return getGoal(db, id)
  }
  const goal = await getGoal(db, id)
  if (
    isDeepStrictEqual(policy, goal.policy) &&
    previewId === previewIdOf({ id, version: goal.version - 1 }, policy)
  )
    return goal
  const message = `The preview is not of this change to the goal as it is now, at version ${goal.version}. Preview it again.`
  throw new OxfleetError('preview_stale', message)
}

async function listSupplies({ store, config }: ApiContext): Promise<PolicyPreview['shortfalls']> {
  const { fleetConcurrency, chatConcurrencyMax, computersPerChat } = config.budgets
  const hosts = await listReadyHosts(store.db, heartbeat(config).lateAfterMs)
  // A local pool's host is there whenever the fleet is, though not while a command only reads what is stored.
  const slots = config.pools.reduce((sum, pool) => {
    const joined = hosts.reduce((sum, host) => sum + (host.pool === pool.name ? host.slots : 0), 0)
    if (isCloudPool(pool)) return sum + pool.slots * cloudOf(pool).maxMachines
    return sum + (joined || (pool.kind === 'local' ? (pool.slots ?? Number.POSITIVE_INFINITY) : 0))
  }, 0)
  const supply = (resource: string, limit: number, message: string) => ({ resource, limit, message })
  const atOnce = `One conversation runs ${chatConcurrencyMax} at most (budgets.chatConcurrencyMax).`
  const computers = `One conversation has ${computersPerChat} computers at most (budgets.computersPerChat).`
  return [
    supply('host_slots', slots, `The hosts have ${slots} slots.`),
    supply('fleet_concurrency', fleetConcurrency, `budgets.fleetConcurrency is ${fleetConcurrency}.`),
    supply('chat_concurrency', chatConcurrencyMax, atOnce),
    supply('computers_per_chat', computersPerChat, computers),
  ]
}
