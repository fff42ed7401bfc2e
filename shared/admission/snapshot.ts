import type { Need, Quota } from '../cloud/quota.ts'
import type { CloudPool } from '../config/pools.ts'
import type { ClaimState } from '../contracts/events.ts'
import type { HostView, MachineView } from '../contracts/fleet.ts'
import type { State } from '../contracts/phases.ts'
import type { Policy } from '../contracts/policy.ts'
import type { Blocker, Failure, SandboxMode } from '../contracts/receipts.ts'
import type { WireName } from '../contracts/wires.ts'
import type { Board } from '../lanes/board.ts'
import type { Child, ChildEvent } from '../lifecycle/events.ts'
import type { Account, Spending } from '../money/spending.ts'
import type { Candidate, Choice, ProfileRequest } from '../planning/select-profile.ts'
import type { Rank } from '../planning/task-graph.ts'
import type { Terms } from '../planning/terms.ts'

export interface WaitingChild extends Child, Rank {
  id: string
  dispatchId: string
  conversationId: string
  /** Shared by the children of a dispatch that ask for the same things. */
  line: string
  /** Empty unless it is for peers. */
  title: string
  terms: Terms
  forPeers: boolean
  blockedBy: Blocker | null
  claim: ClaimState | null
  level: number
  priority: number
  isDeferred: boolean
  pullRequestId: string | null
  profile: string
  profileRequest: ProfileRequest | null
  model: string | null
  lanes: string[]
  wire: WireName | null
  avoidHostId: string | null
  generation: number
}

export const awaitsPeer = ({ forPeers, mode }: Pick<WaitingChild, 'forPeers' | 'mode'>): boolean =>
  forPeers && mode === 'work'

export interface OpenDispatch {
  id: string
  conversationId: string
  concurrency: number
  repository: string
  forgeRepository: string | null
  goalId: string | null
  policy: Policy
  pausedBy: Failure | null
  sandbox: SandboxMode
  account: Account
  createdAt: Date
}

export interface LiveLease
  extends Pick<WaitingChild, 'dispatchId' | 'taskId' | 'terms' | 'mode' | 'level' | 'forPeers'>,
    Pick<WaitingChild, 'profile' | 'model' | 'lanes' | 'wire'>,
    Pick<OpenDispatch, 'conversationId' | 'repository' | 'goalId'> {
  pool: string
  hostId: string | null
  peer: string | null
  hasRunBefore: boolean
}

export interface ReadyHost
  extends Pick<HostView, 'id' | 'name' | 'pool' | 'slots' | 'sandboxProblem' | 'capabilities' | 'shortage'> {
  used: number
}

export interface MachinePlan {
  pool: CloudPool
  zone: string
  needs: Need[]
}

export interface LiveMachine
  extends MachinePlan,
    Pick<MachineView, 'id' | 'name' | 'hostId' | 'retiring' | 'error'> {
  stall: Blocker | null
  used: number
  payingAccountId: string | null
  createdAt: Date
}

export interface Region {
  pool: string
  region: string
  needs: Need[] | null
  quotas: Quota[]
  readAt: Date | null
  problem: Failure | null
  block: Blocker | null
  blockedUntil: Date | null
}

/** The children that wait, and everything in the fleet that limits them. */
export interface StoredSnapshot {
  dispatches: OpenDispatch[]
  waiting: WaitingChild[]
  /** What the waiting children wait for. A dependency that `isNeeded` has to complete, and any other only to end. */
  unmet: { childId: string; id: string; taskId: string; state: State; isNeeded: boolean }[]
  leases: LiveLease[]
  computers: { conversationId: string; parentId: string | null; n: number }[]
  /** By repository, the pull requests that are open or on their way. */
  unreviewed: ReadonlyMap<string | null, number>
  spending: Spending
  hosts: ReadyHost[]
  resting: (Pick<ReadyHost, 'name' | 'pool' | 'capabilities'> & { restsUntil: Date | null })[]
  machines: LiveMachine[]
  regions: Region[]
  peers: Peer[]
  /** By child, the peers that worked on each of its dependencies. */
  authors: ReadonlyMap<string, string[][]>
}

export interface AdmissionSnapshot extends StoredSnapshot {
  board: Board
  /** By profile. */
  history: ReadonlyMap<string, Candidate['history']>
}

export interface Peer {
  name: string
  capabilities: string[]
  repositories: string[] | null
  seenAt: Date | null
}

/** By child, the ids of the tasks that it waits for. */
export function listUnmet({ unmet }: StoredSnapshot): Map<string, string[]> {
  const byChild = new Map(unmet.map(({ childId }): [string, string[]] => [childId, []]))
  for (const { childId, taskId } of unmet) byChild.get(childId)?.push(taskId)
  return byChild
}

/** Where a lease will be. */
export interface Placement {
  pool: string
  /** With a `plan`, the machine is to be made. One that is taken over was idle on another account. */
  machine?: { id: string; plan?: MachinePlan; isTakenOver?: boolean }
}

export type Admission = Placement & Choice & { reasoningEffort?: string | null; wire?: WireName | null }

export type Ruling = { child: WaitingChild } & (
  | ({ type: 'admitted' } & Admission)
  | Extract<ChildEvent, { type: 'blocked' | 'dependency-failed' }>
)
