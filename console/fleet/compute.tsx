import type { ReactNode } from 'react'
import { Link } from 'wouter'
import type { HostView, LeaseView, MachineView } from '../../shared/contracts/fleet.ts'
import type { Page } from '../../shared/contracts/receipts.ts'
import { formatUsd } from '../../shared/money.ts'
import { useGet } from '../client/queries.ts'
import { formatTime } from '../ui/format.ts'
import { Loaded, Scroller } from '../ui/notices.tsx'
import { Badge } from '../ui/state.tsx'

const HOST_TONES = { ready: 'good', draining: 'warn', lost: 'bad', gone: 'idle' } as const

interface Props<Item> {
  title: string
  path: string
  whenEmpty: string
  columns: Record<string, (item: Item) => ReactNode>
}

function Listing<Item extends { id: string }>({ title, path, whenEmpty, columns }: Props<Item>) {
  const query = useGet<Page<Item>>(path, 2000)
  return (
    <section className="card stack tight" aria-label={title}>
      <h2>{title}</h2>
      <Loaded query={query}>
        {({ items, next }) =>
          items.length === 0 ? (
            <p className="muted">{whenEmpty}</p>
          ) : (
            <Scroller label={`Table of ${title.toLowerCase()}`} className="listing">
              <table className="table">
                <thead>
                  <tr>
                    {Object.keys(columns).map((name) => (
                      <th key={name}>{name}</th>
                    ))}
                  </tr>
                </thead>
                <tbody>
                  {items.map((item) => (
                    <tr key={item.id}>
                      {Object.entries(columns).map(([name, cell]) => (
                        <td key={name}>{cell(item)}</td>
                      ))}
                    </tr>
                  ))}
                </tbody>
              </table>
              {next && <p className="muted small">Only the first {items.length} are shown.</p>}
            </Scroller>
          )
        }
      </Loaded>
    </section>
  )
}

export const Hosts = () => (
  <Listing<HostView>
    title="Hosts"
    path="/fleet/hosts?limit=500"
    whenEmpty='No host is connected. "oxfleet host --join URL" adds one.'
    columns={{
      Name: ({ name }) => name,
      State: ({ state }) => <Badge tone={HOST_TONES[state]}>{state}</Badge>,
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

export const Machines = () => (
  <Listing<MachineView>
    title="VMs"
    path="/fleet/machines?limit=500"
    whenEmpty="No VM exists now."
    columns={{
      Name: ({ name }) => name,
      State: ({ state, hostId, retiring }) => (
        <Badge tone={retiring ? 'warn' : hostId ? 'good' : 'starting'}>
          {state !== 'running' ? state : retiring ? 'draining' : hostId ? state : 'booting'}
        </Badge>
      ),
      Pool: ({ pool }) => pool,
      Zone: ({ zone }) => zone,
      Since: ({ createdAt }) => formatTime(createdAt),
      'Cost and hold': ({ costUsd, heldUsd }) => formatUsd(costUsd + heldUsd),
      Note: ({ error, retiring }) => (error ?? retiring)?.message,
    }}
  />
)

export const Leases = () => (
  <Listing<LeaseView>
    title="Leases"
    path="/fleet/leases?limit=500"
    whenEmpty="No child holds compute now."
    columns={{
      Task: ({ childId, taskId }) => (
        <Link className="link" to={`/child/${childId}`}>
          {taskId}
        </Link>
      ),
      State: ({ state }) => state,
      Pool: ({ pool }) => pool,
      Generation: ({ generation }) => generation,
      Since: ({ createdAt }) => formatTime(createdAt),
    }}
  />
)
