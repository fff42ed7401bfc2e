import { z } from 'zod'
import { listMachines } from '../../db/cloud/machines.ts'
import { listHosts } from '../../db/hosts/read-hosts.ts'
import { listTokens, mintToken, revokeToken } from '../../db/hosts/tokens.ts'
import { listLiveLeases } from '../../db/leases/leases.ts'
import { listRequests } from '../../db/ledger/list-requests.ts'
import { readThroughput } from '../../db/ledger/read-throughput.ts'
import { readFleetUsage, readUsage } from '../../db/ledger/read-usage.ts'
import { audit } from '../../db/receipts/audit.ts'
import { readQuota } from '../../db/stats/read-quota.ts'
import { isCloudPool } from '../../shared/config/pools.ts'
import { explainNoLane, routesFor } from '../../shared/config/routes.ts'
import {
  auditReport,
  hostView,
  leaseView,
  machineView,
  mintedToken,
  quotaView,
  requestView,
  type SettingsView,
  settingsView,
  tokenRequest,
  tokenView,
} from '../../shared/contracts/fleet.ts'
import { pageOf, pageRequest } from '../../shared/contracts/http.ts'
import { fleetUsage, laneView, throughput } from '../../shared/contracts/lanes.ts'
import { text } from '../../shared/contracts/parse.ts'
import { describeLane } from '../../shared/lanes/describe.ts'
import { hideUrlCredentials } from '../../shared/text/text.ts'
import { findStandingPool } from '../hosts/access.ts'
import type { ApiContext, App } from '../http/context.ts'
import { route } from '../http/route.ts'

const since = z.iso
  .datetime({ offset: true, error: 'must be an RFC 3339 time' })
  .transform((time) => new Date(time))
  .optional()
const filter = { lane: text(200).optional(), dispatchId: z.guid().optional(), childId: z.guid().optional() }

export function fleetRoutes(app: App, { store, config, configNotice }: ApiContext): void {
  const { db } = store
  const laneNames = config.lanes.map(({ name }) => name)

  route(app, 'GET /fleet/lanes', {
    summary: "The lanes' states, budgets and usage",
    query: pageRequest.extend({ since }),
    returns: pageOf(laneView),
    handle: async ({ query: { cursor = 0, limit, since } }) => {
      const lanes = config.lanes.slice(cursor, cursor + limit)
      const names = laneNames.slice(cursor, cursor + limit)
      const [usageOf, board] = await Promise.all([readUsage(db, 'lane', names, since), store.board.read()])
      return {
        items: lanes.map((lane) => ({
          ...describeLane(board, lane, store.board.now()),
          usage: usageOf(lane.name),
        })),
        next: cursor + limit < config.lanes.length ? String(cursor + limit) : null,
      }
    },
  })

  route(app, 'GET /fleet/usage', {
    summary: "Usage by lane and in all, and today's spend",
    query: z.object({ since, ...filter }),
    returns: fleetUsage,
    handle: ({ query }) => readFleetUsage(db, query, Date.now(), config.budgets.dailyCostUsd),
  })

  route(app, 'GET /fleet/requests', {
    summary: 'The ledger: every try at a provider',
    query: pageRequest.extend({ since, ...filter }),
    returns: pageOf(requestView),
    handle: ({ query }) => listRequests(db, query),
  })

  route(app, 'GET /fleet/throughput', {
    summary: "Each lane's requests and budget over the last minutes",
    query: z.object({ minutes: z.coerce.number().int().min(1).max(1440).default(15) }),
    returns: throughput,
    handle: ({ query }) => readThroughput(db, laneNames, query.minutes, Date.now()),
  })

  route(app, 'GET /fleet/quota', {
    summary: 'The limits that all dispatches share',
    returns: pageOf(quotaView),
    handle: async () => ({ items: await readQuota(db, config), next: null }),
  })

  route(app, 'GET /fleet/settings', {
    summary: "Chat's model and a dispatch's defaults",
    returns: settingsView,
    handle: ({ c }): SettingsView => {
      const user = c.get('user')
      const { model, budgets } = config
      const chatLanes = [...new Set(routesFor(config, model).map(({ lane }) => lane.name))]
      return {
        user: user ? { name: user.name, isReadOnly: user.isReadOnly } : null,
        configNotice: configNotice(),
        model,
        chatLanes,
        noLane: chatLanes.length > 0 ? null : explainNoLane(config, model),
        repositories: config.repositories
          .map(({ url }) => url)
          .filter((url) => url === hideUrlCredentials(url)),
        concurrency: budgets.chatConcurrency,
        hasCloud: config.pools.some(isCloudPool),
        concurrencyMax: budgets.chatConcurrencyMax,
        computersPerChat: budgets.computersPerChat,
        costCeilingUsd: budgets.dispatchCostUsd,
      }
    },
  })

  route(app, 'GET /fleet/audit', {
    summary: 'The journal replayed against the receipts',
    returns: auditReport,
    handle: () => audit(db),
  })

  route(app, 'GET /fleet/hosts', {
    summary: 'The hosts',
    query: pageRequest,
    returns: pageOf(hostView),
    handle: ({ query }) => listHosts(db, query),
  })

  route(app, 'GET /fleet/leases', {
    summary: 'The leases not yet released',
    query: pageRequest,
    returns: pageOf(leaseView),
    handle: ({ query }) => listLiveLeases(db, query),
  })

  route(app, 'GET /fleet/machines', {
    summary: 'The VMs and Pods that are not gone, or `all`, newest first',
    query: pageRequest.extend({ all: z.stringbool().optional() }),
    returns: pageOf(machineView),
    handle: ({ query }) => listMachines(db, query),
  })

  route(app, 'GET /fleet/tokens', {
    summary: "Hosts', peers' and users' tokens, newest first",
    query: pageRequest,
    returns: pageOf(tokenView),
    handle: ({ query }) => listTokens(db, query),
  })

  route(app, 'POST /fleet/tokens', {
    summary: 'Mint a token for machines that join, for a peer, or for a user',
    body: tokenRequest,
    returns: mintedToken,
    status: 201,
    handle: ({ body }) =>
      mintToken(
        db,
        body.kind === 'host' ? { ...body, pool: findStandingPool(config, body.pool).name } : body,
      ),
  })

  route(app, 'POST /fleet/tokens/:id/revoke', {
    summary: 'Revoke a token, and end its leases or its sign-ins',
    returns: tokenView,
    handle: ({ id }) => revokeToken(store, id),
  })
}
