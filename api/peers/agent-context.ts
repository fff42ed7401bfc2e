import { getGoal } from '../../db/goals/goals.ts'
import { listPeers } from '../../db/hosts/peers.ts'
import { listReadyHosts } from '../../db/hosts/read-hosts.ts'
import type { TokenRow } from '../../db/schema/index.ts'
import { countReceipts } from '../../db/stats/count-receipts.ts'
import type { ReadyHost } from '../../shared/admission/snapshot.ts'
import { heartbeat } from '../../shared/config/heartbeat.ts'
import { cloudPools } from '../../shared/config/pools.ts'
import { modelOf, type Profile } from '../../shared/config/profiles.ts'
import { routesFor } from '../../shared/config/routes.ts'
import type { AgentContext, AgentRoute, ContextRequest } from '../../shared/contracts/agent-context.ts'
import { needsOfHarness } from '../../shared/contracts/harnesses.ts'
import type { PeerView } from '../../shared/contracts/peers.ts'
import type { Policy } from '../../shared/contracts/policy.ts'
import { describeLane } from '../../shared/lanes/describe.ts'
import { findMissingSetting } from '../../shared/planning/check-tasks.ts'
import { digestOfJson } from '../../shared/runtime/digest.ts'
import { clip } from '../../shared/text/text.ts'
import type { ApiContext } from '../http/context.ts'
import { getCoordinated } from './access.ts'

const MAX_ROUTES = 6
const CONTRIBUTOR_BYTES = 2048
const TOTAL_BYTES = 3072
/** For the id and the keys. */
const FRAME_BYTES = 128
const BEST_FIRST = ['ready', 'unknown', 'blocked']

const GUIDANCE = {
  before_plan: [
    'Split work into tasks that can each be checked alone, and give each its writeScopes and validate commands.',
    'Tasks whose scopes overlap take turns. Use dependsOn only where one needs the files of another.',
  ],
  before_delegate: [
    'Give work only to a ready route. Do not poll or retry a blocked one.',
    'A task sees none of your conversation. Say what it needs, what it may change, and what to return.',
  ],
  after_delegate_result: [
    "Judge by a child's evidence and artifact, not by its summary. Only accepted, aligned evidence completes it.",
    'Reuse what is accepted. Send back what is wrong with the reason, and do not dispatch it a second time.',
    'A dispatch ends with its last child, so delegate what is still to do before you accept that one.',
  ],
}

const bytesOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value))

function fit<Item>(items: readonly Item[], bytes: number): Item[] {
  const kept = [...items]
  while (kept.length > 0 && bytesOf(kept) > bytes) kept.pop()
  return kept
}

const describePolicy = ({
  spawning,
  maxChildren,
  allowedDomains,
  allowedWriteScopes,
  requireScopes,
}: Policy): string[] =>
  [
    !spawning && 'The goal has spawning off, so only peers work its tasks.',
    maxChildren !== null && `The goal runs ${maxChildren} children at most at once.`,
    requireScopes && 'The goal requires writeScopes on every task that changes files.',
    allowedDomains && `The goal allows the domains: ${clip(allowedDomains.join(', '), 150)}`,
    allowedWriteScopes && `The goal allows scopes within: ${clip(allowedWriteScopes.join(', '), 150)}`,
  ].filter((line) => typeof line === 'string')

interface Facts {
  routes: readonly AgentRoute[]
  receipts: AgentContext['receipts']
  policy: Policy | undefined
}

/** Profiles and peers take turns, the best of each first, so that neither kind crowds the other out. */
export function buildAgentContext(
  phase: ContextRequest['phase'],
  { routes, receipts, policy }: Facts,
): AgentContext {
  const ranked = routes.toSorted((a, b) => BEST_FIRST.indexOf(a.status) - BEST_FIRST.indexOf(b.status))
  const turnOf = (route: AgentRoute) => ranked.filter(({ kind }) => kind === route.kind).indexOf(route)
  const chosen = ranked.toSorted((a, b) => turnOf(a) - turnOf(b)).slice(0, MAX_ROUTES)
  const items = fit(chosen, CONTRIBUTOR_BYTES - FRAME_BYTES)
  const rest = { routes: { items, truncated: items.length < routes.length }, receipts }
  const guidanceBytes = Math.min(CONTRIBUTOR_BYTES, TOTAL_BYTES - FRAME_BYTES - bytesOf(rest))
  const content = {
    phase,
    guidance: fit([...GUIDANCE[phase], ...(policy ? describePolicy(policy) : [])], guidanceBytes),
    ...rest,
  }
  return { id: digestOfJson(content).slice(0, 39), ...content }
}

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

  function judgeProfile(
    { name, harness, command, joinedOnly }: Profile,
    policy: Policy | undefined,
  ): Standing {
    const child = { profile: name, lanes: [], model: policy?.childModel }
    const missing = findMissingSetting(child, config)
    if (policy?.spawning === false) return blocked('spawning_off')
    if (missing) return blocked(`no_${missing.resource}`)
    const lanes = routesFor(config, modelOf(config, child), []).map(
      ({ lane }) => describeLane(board, lane, store.board.now()).state,
    )
    if (!command && lanes.every((state) => state === 'out')) return blocked('lanes_exhausted')
    if (!command && lanes.every((state) => state === 'out' || state === 'probing'))
      return unknown('lanes_probing')
    const isFit = ({ pool, capabilities }: ReadyHost) =>
      needsOfHarness(harness).every((needed) => capabilities.includes(needed)) &&
      (!joinedOnly || config.pools.some(({ name, kind }) => name === pool && kind === 'joined'))
    if (hosts.some(isFit)) return READY
    return !joinedOnly && cloudPools(config).length > 0 ? unknown('no_vm_yet') : blocked('no_host')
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
