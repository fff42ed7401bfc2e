import type { HostView, LeaseView, MachineView } from '../../shared/contracts/fleet.ts'
import type { PeerView } from '../../shared/contracts/peers.ts'
import type { FailureView, ProfileView } from '../../shared/contracts/stats.ts'
import { formatUsd } from '../../shared/units/money.ts'
import { InsideLink } from '../ui/controls.tsx'
import { FIGURE_COLUMNS, formatTime } from '../ui/format.ts'
import { Badge } from '../ui/state.tsx'
import { Listing } from '../ui/table.tsx'

const HOST_TONES = { ready: 'good', draining: 'warn', lost: 'bad', gone: 'idle' } as const

const SHORT_OF = { host_memory: 'memory', host_cpu: 'CPU', host_disk: 'disk' }

export const Hosts = () => (
  <Listing<HostView>
    title="Hosts"
    path="/fleet/hosts?limit=500"
    whenEmpty='No host is connected. "oxfleet host --join URL" adds one.'
    columns={{
      Name: ({ name }) => name,
      State: ({ state, restsUntil, shortage }) =>
        shortage && state === 'ready' ? (
          <Badge tone="warn">{`short of ${SHORT_OF[shortage.resource]}`}</Badge>
        ) : restsUntil ? (
          <Badge tone="warn">{`rests until ${formatTime(restsUntil)}`}</Badge>
        ) : (
          <Badge tone={HOST_TONES[state]}>{state}</Badge>
        ),
      Pool: ({ pool }) => pool,
      Slots: ({ slots }) => slots,
      Capabilities: ({ capabilities }) => capabilities.join(', '),
      Sandbox: ({ sandboxProblem }) => (
        <span title={sandboxProblem ?? undefined}>{sandboxProblem ? 'none' : 'yes'}</span>
      ),
      Seen: ({ seenAt }) => formatTime(seenAt),
    }}
  />
)

export const Peers = () => (
  <Listing<PeerView>
    title="Peers"
    path="/peers"
    whenEmpty='No peer is registered. "oxfleet token --mint NAME --peer" adds one.'
    columns={{
      Name: ({ name }) => name,
      State: ({ state }) =>
        state === 'active' ? <Badge tone="good">ready</Badge> : <Badge tone="warn">blocked: dormant</Badge>,
      Leases: ({ leases }) => leases,
      Capabilities: ({ capabilities }) => capabilities.join(', '),
      Seen: ({ seenAt }) => (seenAt ? formatTime(seenAt) : 'never'),
    }}
  />
)

export const Machines = () => (
  <Listing<MachineView>
    title="Machines"
    path="/fleet/machines?limit=500"
    whenEmpty="No VM or Pod exists now."
    columns={{
      Name: ({ name }) => name,
      State: ({ state, hostId, stall, retiring }) => (
        <Badge tone={retiring || stall ? 'warn' : hostId ? 'good' : 'starting'}>
          {state !== 'running'
            ? state
            : retiring
              ? 'draining'
              : hostId
                ? state
                : stall
                  ? 'stalled'
                  : 'booting'}
        </Badge>
      ),
      Pool: ({ pool }) => pool,
      'Zone or namespace': ({ zone }) => zone,
      Since: ({ createdAt }) => formatTime(createdAt),
      'Cost and hold': ({ costUsd, heldUsd }) => formatUsd(costUsd + heldUsd),
      Note: ({ error, retiring, stall }) => (error ?? retiring ?? stall)?.message,
    }}
  />
)

export const Leases = () => (
  <Listing<LeaseView>
    title="Leases"
    path="/fleet/leases?limit=500"
    whenEmpty="No child holds compute now."
    columns={{
      Task: ({ childId, taskId }) => <InsideLink to={`/child/${childId}`}>{taskId}</InsideLink>,
      State: ({ state }) => state,
      'Pool or peer': ({ pool, peer }) => peer ?? pool,
      Generation: ({ generation }) => generation,
      Since: ({ createdAt }) => formatTime(createdAt),
    }}
  />
)

export const Profiles = () => (
  <Listing<ProfileView>
    title="Profiles"
    path="/fleet/profiles"
    everyMs={10_000}
    whenEmpty="There is no profile."
    columns={{
      Name: ({ name }) => name,
      Capabilities: ({ capabilities }) => capabilities.join(', '),
      Model: ({ model }) => model,
      Leases: ({ leases, concurrency }) => (concurrency === null ? leases : `${leases} of ${concurrency}`),
      ...FIGURE_COLUMNS,
    }}
  />
)

export const Failures = () => (
  <Listing<FailureView>
    title="Latest failures"
    path="/fleet/failures"
    everyMs={10_000}
    whenEmpty="No failed child waits for you."
    columns={{
      Task: ({ id, taskId }) => <InsideLink to={`/child/${id}`}>{taskId}</InsideLink>,
      At: ({ finishedAt }) => finishedAt && formatTime(finishedAt),
      "Each attempt's cause": ({ attempts, error }) =>
        attempts.map((attempt) => (attempt.error ?? error)?.code.replaceAll('_', ' ')).join(', '),
    }}
  />
)
