import { Tabs } from '../ui/controls.tsx'
import './fleet.css'
import { ExternalLink } from 'lucide-react'
import { useState } from 'react'
import type { QuotaView } from '../../shared/contracts/fleet.ts'
import type { Page as PageOf } from '../../shared/contracts/http.ts'
import type { Throughput } from '../../shared/contracts/lanes.ts'
import { formatUsd } from '../../shared/units/money.ts'
import { formatQuantity } from '../../shared/units/quantity.ts'
import { useGet, useLanes, useSettings } from '../client/request.ts'
import { Page } from '../shell/shell.tsx'
import { Empty, Loaded } from '../ui/notices.tsx'
import { Meter } from '../ui/state.tsx'
import { LaneCard } from './lane-card.tsx'
import { Failures, Hosts, Leases, Machines, Peers, Profiles } from './listings.tsx'

const SPANS = { '5 min': 5, '1 hour': 60, '24 hours': 1440 }

export function FleetPage() {
  const quota = useGet<PageOf<QuotaView>>('/fleet/quota', 2000)
  const hasCloud = useSettings().data?.hasCloud
  const queues = (
    <a className="button" href="/admin/queues" target="_blank" rel="noreferrer">
      Bull Board <ExternalLink />
    </a>
  )
  return (
    <Page title="Fleet" actions={queues}>
      <Loaded query={quota}>
        {({ items }) => (
          <section className="tiles" aria-label="Quota">
            {items.map((each) => (
              <Quota key={`${each.resource} ${each.scope}`} quota={each} />
            ))}
          </section>
        )}
      </Loaded>
      <Lanes />
      <Peers />
      <div className="compute">
        <Hosts />
        <Leases />
      </div>
      {hasCloud && <Machines />}
      <Profiles />
      <Failures />
    </Page>
  )
}

function Quota({ quota: { resource, scope, used, limit } }: { quota: QuotaView }) {
  const labels: Record<string, string> = {
    daily_cost: 'Spend today (UTC)',
    fleet_concurrency: 'Leases',
    host_slots: `Host slots in ${scope}`,
  }
  const format = resource === 'daily_cost' ? formatUsd : (amount: number) => formatQuantity(resource, amount)
  return (
    <div className="card stack tight">
      <h2 className="label">{labels[resource] ?? `${resource} in ${scope}`}</h2>
      <p className="figure">
        {format(used)} <small>of {format(limit)}</small>
      </p>
      <Meter parts={[[resource, used >= 0.9 * limit ? 'warn' : 'active', used]]} whole={limit} />
    </div>
  )
}

function Lanes() {
  const [{ minutes, span }, setSpan] = useState({ minutes: 5, span: '5 min' })
  const lanes = useLanes(minutes)
  const plot = useGet<Throughput>(`/fleet/throughput?minutes=${minutes}`, minutes > 60 ? 30_000 : 2500).data
  return (
    <section className="stack" aria-label="Lanes">
      <div className="row">
        <h2 className="grow">Lanes</h2>
        <Tabs options={SPANS} chosen={minutes} onChoose={(minutes, span) => setSpan({ minutes, span })} />
      </div>
      <Loaded query={lanes}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty title="There is no lane">
              Set OPENROUTER_API_KEY, or add "lanes" to oxfleet.yaml, and start Oxfleet again.
            </Empty>
          ) : (
            <div className="lanes">
              {items.map((lane) => (
                <LaneCard key={lane.name} lane={lane} span={span} plot={plot} />
              ))}
            </div>
          )
        }
      </Loaded>
    </section>
  )
}
