import { z } from 'zod'
import { audit } from '../../db/events/audit.ts'
import { listHosts } from '../../db/hosts/read-hosts.ts'
import { listLiveLeases } from '../../db/leases/leases.ts'
import { listRequests } from '../../db/ledger/list-requests.ts'
import { readFleetUsage, readUsage } from '../../db/ledger/read-usage.ts'
import { auditReport, hostView, leaseView, requestView } from '../../shared/contracts/fleet.ts'
import { fleetUsage, laneView } from '../../shared/contracts/lanes.ts'
import { pageOf, pageRequest } from '../../shared/contracts/receipts.ts'
import { describeLane } from '../../shared/lanes/describe.ts'
import { text } from '../../shared/parse.ts'
import type { ApiContext, App } from '../api-context.ts'
import { route } from '../http/route.ts'

const since = z.iso
  .datetime({ offset: true, error: 'must be an RFC 3339 time' })
  .transform((time) => new Date(time))
  .optional()
const dispatchId = z.guid().optional()

export function fleetRoutes(app: App, { store, config }: ApiContext): void {
  const { db } = store

  route(
    app,
    'GET /fleet/lanes',
    {
      summary: "The lanes' states, budgets and usage",
      query: pageRequest.extend({ since }),
      returns: pageOf(laneView),
    },
    async ({ query: { cursor = 0, limit, since } }) => {
      const lanes = config.lanes.slice(cursor, cursor + limit)
      const names = lanes.map(({ name }) => name)
      const [usageOf, board] = await Promise.all([readUsage(db, 'lane', names, since), store.board.read()])
      return {
        items: lanes.map((lane) => ({
          ...describeLane(board, lane, store.board.now()),
          usage: usageOf(lane.name),
        })),
        next: cursor + limit < config.lanes.length ? String(cursor + limit) : null,
      }
    },
  )

  route(
    app,
    'GET /fleet/usage',
    {
      summary: "Usage by lane and in all, and today's spend",
      query: z.object({ since, dispatchId }),
      returns: fleetUsage,
    },
    ({ query }) => readFleetUsage(db, query, Date.now(), config.budgets.dailyCostUsd),
  )

  route(
    app,
    'GET /fleet/requests',
    {
      summary: 'The ledger: every try at a provider',
      query: pageRequest.extend({ lane: text(200).optional(), dispatchId }),
      returns: pageOf(requestView),
    },
    ({ query }) => listRequests(db, query),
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
