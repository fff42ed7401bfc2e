import { isFinal } from '../../shared/contracts/phases.ts'
import type { DispatchReceipt } from '../../shared/contracts/receipts.ts'
import type { DispatchStats } from '../../shared/contracts/stats.ts'
import { useGet } from '../client/queries.ts'
import { FIGURE_COLUMNS, formatShare } from '../ui/format.ts'
import { Loaded } from '../ui/notices.tsx'
import { Table } from '../ui/table.tsx'

export function Stats({ dispatch: { id, state } }: { dispatch: DispatchReceipt }) {
  const query = useGet<DispatchStats>(`/chat/dispatches/${id}/stats`, isFinal(state) ? 10_000 : 2000)
  return (
    <section className="card stack tight" aria-label="Figures">
      <Loaded query={query}>
        {({ total, waves, profiles }) => (
          <Table
            title="Figures"
            items={[
              { name: 'All', ...total },
              ...profiles.map((figures) => ({ name: `Profile ${figures.profile}`, ...figures })),
              ...waves.map((figures) => ({ name: `Wave ${figures.wave}`, ...figures })),
            ]}
            keyOf={({ name }) => name}
            columns={{
              Of: ({ name }) => name,
              ...FIGURE_COLUMNS,
              Utilisation: ({ utilisation }) => formatShare(utilisation),
            }}
          />
        )}
      </Loaded>
      <p className="muted small">
        An attempt waits from being ready until it has a lease. Utilisation is time under a lease, as a share
        of what the concurrency allowed.
      </p>
    </section>
  )
}
