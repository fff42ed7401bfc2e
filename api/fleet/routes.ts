import { z } from 'zod'
import { listRequests } from '../../db/ledger/list-requests.ts'
import { readThroughput } from '../../db/ledger/read-throughput.ts'
import { readFleetUsage, readUsage } from '../../db/ledger/read-usage.ts'
import { audit } from '../../db/receipts/audit.ts'
import { readQuota } from '../../db/stats/read-quota.ts'
import { explainNoLane, routesFor } from '../../shared/config/routes.ts'
import {
  auditReport,
  quotaView,
  requestView,
  type SettingsView,
  settingsView,
} from '../../shared/contracts/fleet.ts'
import { pageOf, pageRequest } from '../../shared/contracts/http.ts'
import { fleetUsage, laneView, throughput } from '../../shared/contracts/lanes.ts'
import { text } from '../../shared/contracts/parse.ts'
import { describeLane } from '../../shared/lanes/describe.ts'
import { hideUrlCredentials } from '../../shared/text/text.ts'
import type { ApiContext, App } from '../http/context.ts'
import { route } from '../http/route.ts'

const since = z.iso
  .datetime({ offset: true, error: 'must be an RFC 3339 time' })
  .transform((time) => new Date(time))
  .optional()
const filter = { lane: text(200).optional(), dispatchId: z.guid().optional(), childId: z.guid().optional() }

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
      query: z.object({ since, ...filter }),
      returns: fleetUsage,
    },
    ({ query }) => readFleetUsage(db, query, Date.now(), config.budgets.dailyCostUsd),
  )

  route(
    app,
    'GET /fleet/requests',
    {
      summary: 'The ledger: every try at a provider',
      query: pageRequest.extend({ since, ...filter }),
      returns: pageOf(requestView),
    },
    ({ query }) => listRequests(db, query),
  )

  route(
    app,
    'GET /fleet/throughput',
    {
      summary: "Each lane's requests and budget over the last minutes",
      query: z.object({ minutes: z.coerce.number().int().min(1).max(1440).default(15) }),
      returns: throughput,
    },
    ({ query }) =>
      readThroughput(
        db,
        config.lanes.map(({ name }) => name),
        query.minutes,
        Date.now(),
      ),
  )

  route(
    app,
    'GET /fleet/quota',
    { summary: 'The limits that all dispatches share', returns: pageOf(quotaView) },
    async () => ({
      items: await readQuota(db, config),
      next: null,
    }),
  )

  route(
    app,
    'GET /fleet/settings',
    { summary: "Chat's model and a dispatch's defaults", returns: settingsView },
    (): SettingsView => {
      const { model, budgets } = config
      const chatLanes = [...new Set(routesFor(config, model).map(({ lane }) => lane.name))]
      return {
        model,
        chatLanes,
        noLane: chatLanes.length > 0 ? null : explainNoLane(config, model),
        repositories: config.repositories
          .map(({ url }) => url)
          .filter((url) => url === hideUrlCredentials(url)),
        concurrency: budgets.chatConcurrency,
        hasCloud: config.pools.some(({ kind }) => kind === 'gce'),
        concurrencyMax: budgets.chatConcurrencyMax,
        computersPerChat: budgets.computersPerChat,
        costCeilingUsd: budgets.dispatchCostUsd,
      }
    },
  )

  route(
    app,
    'GET /fleet/audit',
    { summary: 'The journal replayed against the receipts', returns: auditReport },
    () => audit(db),
  )
}
