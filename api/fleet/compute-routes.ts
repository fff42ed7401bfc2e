import { z } from 'zod'
import { listMachines } from '../../db/cloud/machines.ts'
import { listHosts } from '../../db/hosts/read-hosts.ts'
import { listTokens, mintToken, revokeToken } from '../../db/hosts/tokens.ts'
import { listLiveLeases } from '../../db/leases/leases.ts'
import {
  hostView,
  leaseView,
  machineView,
  mintedToken,
  tokenRequest,
  tokenView,
} from '../../shared/contracts/fleet.ts'
import { pageOf, pageRequest } from '../../shared/contracts/http.ts'
import { hideUrlCredentials } from '../../shared/text/text.ts'
import { findStandingPool } from '../hosts/join.ts'
import type { ApiContext, App } from '../http/context.ts'
import { route } from '../http/route.ts'

export function computeRoutes(app: App, { store, config }: ApiContext): void {
  const { db } = store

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
    'GET /fleet/machines',
    {
      summary: 'The VMs that are not gone, or `all`, newest first',
      query: pageRequest.extend({ all: z.stringbool().optional() }),
      returns: pageOf(machineView),
    },
    ({ query }) => listMachines(db, query),
  )

  route(
    app,
    'GET /fleet/tokens',
    { summary: "Hosts' and peers' tokens, newest first", query: pageRequest, returns: pageOf(tokenView) },
    ({ query }) => listTokens(db, query),
  )

  route(
    app,
    'POST /fleet/tokens',
    {
      summary: 'Mint a token with which machines can join, or register a peer',
      body: tokenRequest,
      returns: mintedToken,
      status: 201,
    },
    ({ body }) =>
      mintToken(
        db,
        body.kind === 'peer'
          ? { ...body, repositories: body.repositories?.map(hideUrlCredentials) }
          : { ...body, pool: findStandingPool(config, body.pool).name },
      ),
  )

  route(
    app,
    'POST /fleet/tokens/:id/revoke',
    { summary: 'Revoke a token, and end the leases of its hosts or its peer', returns: tokenView },
    ({ id }) => revokeToken(store, id),
  )
}
