import { askToStop, type StopDetails, setWire } from '../../db/leases/leases.ts'
import { change } from '../../db/store/change.ts'
import { getLease } from '../../db/store/rows.ts'
import { type Route, routesFor } from '../../shared/config/routes.ts'
import type { StopReason } from '../../shared/contracts/host-protocol.ts'
import type { WireName } from '../../shared/contracts/wires.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { describeOutages } from '../../shared/lanes/describe.ts'
import type { Outlook } from '../../shared/lanes/formats.ts'
import { findOutages, type Outage } from '../../shared/lanes/grant.ts'
import { forgottenAt } from '../../shared/lanes/trouble.ts'
import { pause } from '../../shared/runtime/timing.ts'
import type { ApiContext } from '../http/context.ts'
import type { Call } from './call.ts'
import type { Caller } from './caller.ts'
import { LaneError, type Shortfall } from './journey.ts'
import type { ModelRequest } from './wires/wire.ts'

/** Whether a conversation ends with the same tool calls, and the same results, `times` in a row. A user's message ends a run. */
export function isLooping({ wire, turns }: ModelRequest, times: number): boolean {
  let [last, step, seen, isInCalls] = ['', '', 0, false]
  for (const turn of turns.toReversed()) {
    for (const { kind, text } of wire.listActs(turn).reverse()) {
      if (isInCalls && kind !== 'call') {
        if (seen > 0 && step !== last) return false
        if (++seen >= times) return true
        ;[last, step] = [step, '']
      }
      if (kind === 'user') return false
      isInCalls = kind === 'call'
      step += text
    }
  }
  return false
}

/** How long a harness that is turned away is kept waiting, so that its host stops it before it sees an error. */
const STOP_MS = 15_000

export class LanesExhausted extends OxfleetError {
  readonly retryAt: number

  constructor(outages: readonly Outage[]) {
    const isGone = outages.every(({ trouble }) => trouble.fault === 'model_gone')
    super(isGone ? 'model_gone' : 'lanes_exhausted', describeOutages(outages))
    this.retryAt = Math.min(...outages.map(({ trouble }) => trouble.until))
  }
}

export const readOutlook = async ({ store, config }: ApiContext): Promise<Outlook> => ({
  board: await store.board.read(),
  now: store.board.now(),
  patienceMs: config.recovery.laneWaitSeconds * 1000,
})

/**
 * Gives the error for a request that has no route left, or only routes that are out, as `outages` then says. It stops
 * the caller's child, if waiting or another format can help that.
 */
export async function turnAway(
  api: ApiContext,
  call: Call,
  outages: Outage[] | undefined,
): Promise<OxfleetError> {
  const { caller, routes, wire, signal } = call.order
  const { obstacle } = call.journey
  const stop = (reason: StopReason, details?: Details) =>
    stopChild(api, caller, reason, signal, { wire, ...details })
  if (!obstacle) {
    await stop('lanes_exhausted')
    return new LanesExhausted(outages ?? [])
  }
  if (obstacle instanceof LaneError && obstacle.fault !== 'unsupported') {
    // A harness would send it again for ever.
    if (obstacle.isHopeless && caller.isOurs) await stop('lane_failed', { stopMessage: obstacle.message })
    return obstacle
  }

  const { board, now, patienceMs } = await readOutlook(api)
  const others = listOtherRoutes(api, call, obstacle)
  const open = others.find((route) => !findOutages(board, [route], now, patienceMs))
  if (open) {
    for (const { key } of routes) call.acquaintance.left.add(key)
    await stop('lanes_exhausted', { wire: open.model.wires[0] })
  }
  if (obstacle instanceof LaneError) return obstacle
  if (open) return passesCeiling(caller, obstacle)

  if (obstacle.accountId === caller.capAccountId) {
    await stop(outages ? 'lanes_exhausted' : 'task_cost_ceiling')
    return outages ? new LanesExhausted(outages) : passesCeiling(caller, obstacle)
  }
  // A cheaper lane of this format is probed when its time is up. One of another format is tried once it is forgiven.
  const returns = [
    ...(outages ?? []).map(({ trouble }) => trouble.until),
    ...(findOutages(board, others, now, patienceMs) ?? []).map(({ trouble }) => forgottenAt(trouble)),
  ]
  const until = returns.length > 0 ? new Date(Math.min(...returns)) : undefined
  await stop('cost_ceiling', { refused: Math.max(1, obstacle.amount), refusedUntil: until })
  return passesCeiling(caller, obstacle)
}

/** The routes of other formats on which OpenCode might get past the obstacle. */
function listOtherRoutes({ config }: ApiContext, call: Call, obstacle: LaneError | Shortfall): Route[] {
  const { caller, outbound, routes } = call.order
  if (!caller.changesFormat) return []
  const tried = new Set([...call.acquaintance.left, ...routes.map(({ key }) => key)])
  return routesFor(config, outbound.model, caller.lanes).filter(
    (route) =>
      !tried.has(route.key) && (obstacle instanceof LaneError || call.leastHoldFor(route) < obstacle.amount),
  )
}

/** No figures: OpenCode retries any error whose text holds a number such as 429 or 500. */
function passesCeiling(caller: Caller, { accountId }: Shortfall): OxfleetError {
  const ceiling =
    accountId === caller.capAccountId
      ? "the task's own cost ceiling"
      : accountId === caller.accountId
        ? "the dispatch's cost ceiling"
        : "the fleet's ceiling for today (budgets.dailyCostUsd)"
  return new OxfleetError('cost_ceiling', `This request could pass ${ceiling}.`)
}

export async function stopLoop(api: ApiContext, caller: Caller, signal: AbortSignal) {
  await stopChild(api, caller, 'harness_looping', signal)
  return new OxfleetError('harness_looping', 'The conversation only repeats one tool call.')
}

export async function makeWay(api: ApiContext, caller: Caller, signal: AbortSignal) {
  await stopChild(api, caller, 'finishing_first', signal)
  return new OxfleetError('cost_ceiling', 'The money that is left goes to other tasks first.')
}

/** `wire` is the format whose lanes it then waits for, or goes on in. */
type Details = StopDetails & { wire?: WireName }

async function stopChild(
  { store }: ApiContext,
  { lease }: Caller,
  reason: StopReason,
  signal: AbortSignal,
  { wire, ...details }: Details = {},
) {
  if (!lease) return
  await change(store, [lease.conversationId], async (change) => {
    await askToStop(change, await getLease(change.tx, lease.id), reason, details)
    if (wire) await setWire(change, lease, wire)
  })
  await pause(STOP_MS, signal)
}
