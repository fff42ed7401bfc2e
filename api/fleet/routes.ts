import { audit } from '../../db/events/audit.ts'
import { listHosts } from '../../db/hosts/read-hosts.ts'
import { listLiveLeases } from '../../db/leases/leases.ts'
import { readUsage } from '../../db/ledger/read-usage.ts'
import { auditReport, hostView, laneView, leaseView } from '../../shared/contracts/fleet.ts'
import { pageOf, pageRequest } from '../../shared/contracts/receipts.ts'
import type { ApiContext, App } from '../api-context.ts'
import { route } from '../http/route.ts'

export function fleetRoutes(app: App, { store: { db }, config }: ApiContext): void {
  route(
    app,
    'GET /fleet/lanes',
    { summary: 'The lanes and their usage', returns: pageOf(laneView) },
    async () => {
      const usageOf = await readUsage(
        db,
        'lane',
        config.lanes.map(({ name }) => name),
      )
      const items = config.lanes.map(({ name, models }) => ({
        name,
        models: Object.keys(models),
        usage: usageOf(name),
      }))
      return { items, next: null }
    },
  )

  route(
    app,
    'GET /fleet/hosts',
    { summary: 'The hosts', query: pageRequest, returns: pageOf(hostView) },
    ({ query }) => listHosts(db, query),
  )

  route(
    app,
    'GET /fleet/leases',
    { summary: 'The leases not yet released', query: pageRequest, returns: pageOf(leaseView) },
    ({ query }) => listLiveLeases(db, query),
  )

  route(
    app,
    'GET /fleet/audit',
    { summary: 'The journal replayed against the receipts', returns: auditReport },
    () => audit(db),
  )
}
