import { getGoal } from '../../db/goals/goals.ts'
import { listPeers } from '../../db/hosts/peers.ts'
import { listReadyHosts } from '../../db/hosts/read-hosts.ts'
import type { TokenRow } from '../../db/schema/index.ts'
import { countReceipts } from '../../db/stats/count-receipts.ts'
import type { ReadyHost } from '../../shared/admission/snapshot.ts'
import { heartbeat } from '../../shared/config/heartbeat.ts'
import { gcePools } from '../../shared/config/pools.ts'
import { modelOf, type Profile } from '../../shared/config/profiles.ts'
import { routesFor } from '../../shared/config/routes.ts'
import type { AgentContext, AgentRoute, ContextRequest } from '../../shared/contracts/agent-context.ts'
import type { PeerView } from '../../shared/contracts/peers.ts'
import type { Policy } from '../../shared/contracts/policy.ts'
import { describeLane } from '../../shared/lanes/describe.ts'
import { findMissingSetting } from '../../shared/planning/check-tasks.ts'
import type { ApiContext } from '../http/context.ts'
import { getCoordinated } from './access.ts'
import { buildAgentContext } from './build-agent-context.ts'

type Standing = Pick<AgentRoute, 'status' | 'reason'>

const READY: Standing = { status: 'ready', reason: null }
const blocked = (reason: string): Standing => ({ status: 'blocked', reason })
const unknown = (reason: string): Standing => ({ status: 'unknown', reason })

const standingOf = ({ seenAt, state }: PeerView): Standing =>
  !seenAt ? unknown('never_seen') : state === 'dormant' ? blocked('dormant') : READY

/** It holds names, codes and counts, and no message, address or time: those could carry a secret, or change its id. */
export async function readAgentContext(
  api: ApiContext,
  peer: TokenRow | undefined,
  { phase, dispatchId }: ContextRequest,
): Promise<AgentContext> {
  const { store, config } = api
  const { db } = store
  const dispatch = dispatchId ? await getCoordinated(api, peer, dispatchId, 'read') : undefined
  const [goal, hosts, peers, board, receipts] = await Promise.all([
    dispatch?.goalId ? getGoal(db, dispatch.goalId) : undefined,
    listReadyHosts(db, heartbeat(config).lateAfterMs),
    listPeers(db, config, new Date()),
    store.board.read(),
    countReceipts(db, { dispatchId, coordinator: peer?.name }),
  ])

  function judgeProfile({ name, harness, joinedOnly }: Profile, policy: Policy | undefined): Standing {
    const child = { profile: name, lanes: [], model: policy?.childModel }
    const missing = findMissingSetting(child, config)
    if (policy?.spawning === false) return blocked('spawning_off')
    if (missing) return blocked(`no_${missing.resource}`)
    const lanes = routesFor(config, modelOf(config, child), []).map(
      ({ lane }) => describeLane(board, lane, store.board.now()).state,
    )
    if (harness === 'opencode' && lanes.every((state) => state === 'out')) return blocked('lanes_exhausted')
    if (harness === 'opencode' && lanes.every((state) => state === 'out' || state === 'probing'))
      return unknown('lanes_probing')
    const isFit = ({ pool }: ReadyHost) =>
      !joinedOnly || config.pools.some(({ name, kind }) => name === pool && kind === 'joined')
    if (hosts.some(isFit)) return READY
    return !joinedOnly && gcePools(config).length > 0 ? unknown('no_vm_yet') : blocked('no_host')
  }

  const routes = [
    ...config.profiles.map(
      (profile): AgentRoute => ({
        kind: 'profile',
        name: profile.name,
        ...judgeProfile(profile, goal?.policy),
      }),
    ),
    ...peers.map((one): AgentRoute => ({ kind: 'peer', name: one.name, ...standingOf(one) })),
  ]
  return buildAgentContext(phase, { routes, receipts, policy: goal?.policy })
}
