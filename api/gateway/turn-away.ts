import { change } from '../../db/change.ts'
import { askToStop, getLease } from '../../db/leases/leases.ts'
import { noteRefusal } from '../../db/ledger/holds.ts'
import type { StopReason } from '../../shared/contracts/host-protocol.ts'
import { OxfleetError } from '../../shared/errors.ts'
import { describeOutages } from '../../shared/lanes/describe.ts'
import type { Outage } from '../../shared/lanes/grant.ts'
import { pause } from '../../shared/timing.ts'
import type { ApiContext } from '../api-context.ts'
import type { Caller } from './caller.ts'
import type { Shortfall } from './journey.ts'

/** How long a harness that is turned away is kept waiting, so that its host stops it before it sees an error. */
const STOP_MS = 15_000

export class LanesExhausted extends OxfleetError {
  readonly retryAt: number

  constructor(outages: readonly Outage[]) {
    const isGone = outages.every(({ trouble }) => trouble.fault === 'model_gone')
    super(isGone ? 'model_gone' : 'lanes_exhausted', describeOutages(outages), { status: isGone ? 404 : 503 })
    this.retryAt = Math.min(...outages.map(({ trouble }) => trouble.until))
  }
}

/** Stops the caller's child, if it has one, and gives the error for a request that no lane can take. */
export async function outOfLanes(api: ApiContext, caller: Caller, outages: Outage[], signal: AbortSignal) {
  await stopChild(api, caller, 'lanes_exhausted', signal)
  return new LanesExhausted(outages)
}

/** The same for a request that a ceiling has no room for. `outages` has the routes that it could have afforded. */
export async function outOfMoney(
  api: ApiContext,
  caller: Caller,
  shortfall: Shortfall & { outages: Outage[] | undefined },
  signal: AbortSignal,
) {
  const { amount, outages } = shortfall
  if (shortfall.accountId === caller.capAccountId) {
    if (outages) return outOfLanes(api, caller, outages, signal)
    await stopChild(api, caller, 'task_cost_ceiling', signal)
    return new OxfleetError('cost_ceiling', "This request could pass the task's own cost ceiling.", {
      status: 402,
    })
  }
  const until = outages && new Date(Math.min(...outages.map(({ trouble }) => trouble.until)))
  if (caller.lease && caller.accountId) await noteRefusal(api.store.db, caller.accountId, amount, until)
  await stopChild(api, caller, 'cost_ceiling', signal)
  // No figures: OpenCode retries any error whose text holds a number such as 429 or 500.
  const ceiling =
    shortfall.accountId === caller.accountId
      ? "the dispatch's cost ceiling"
      : "the fleet's ceiling for today (budgets.dailyCostUsd)"
  return new OxfleetError('cost_ceiling', `This request could pass ${ceiling}.`, { status: 402 })
}

export async function stopLoop(api: ApiContext, caller: Caller, signal: AbortSignal) {
  await stopChild(api, caller, 'harness_looping', signal)
  return new OxfleetError('harness_looping', 'The conversation only repeats one tool call.', { status: 400 })
}

async function stopChild({ store }: ApiContext, { lease }: Caller, reason: StopReason, signal: AbortSignal) {
  if (!lease) return
  await change(store, [lease.conversationId], async (change) =>
    askToStop(change, await getLease(change.tx, lease.id), reason),
  )
  await pause(STOP_MS, signal)
}
