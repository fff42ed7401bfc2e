import type { Context } from 'hono'
import { z } from 'zod'
import { findCheckpoint, restoreWork } from '../../db/checkpoints/restore-work.ts'
import { listPeers } from '../../db/hosts/peers.ts'
import { staleGeneration } from '../../db/leases/leases.ts'
import { giveBack, isHeld, readPeerLease, renewLease } from '../../db/leases/peer-leases.ts'
import { pageOf, pageRequest } from '../../shared/contracts/http.ts'
import { grant, leaseTerm, openTask, peerLease, peerResult, peerView } from '../../shared/contracts/peers.ts'
import { readBody } from '../../shared/http/server.ts'
import { originOf } from '../http/access.ts'
import type { ApiContext, ApiEnv, App } from '../http/context.ts'
import { route } from '../http/route.ts'
import { serveSource } from '../http/serve-source.ts'
import { getOwnLease, peerOf } from './access.ts'
import { claim } from './claim.ts'
import { listOpenTasks } from './claim-task.ts'
import { takeResult, takeUpload } from './take-result.ts'

/** How a peer finds, holds and returns work. */
export function peerRoutes(app: App, api: ApiContext): void {
  const { store, config, mirrors } = api
  const { db } = store
  const own = (c: Context<ApiEnv>, id: string) => getOwnLease(db, peerOf(c), id)

  route(app, 'GET /peers', { summary: 'The registered peers', returns: pageOf(peerView) }, async () => ({
    items: await listPeers(db, config, new Date()),
    next: null,
  }))

  route(
    app,
    'GET /peers/tasks',
    {
      summary: 'The tasks open to peers, those that the caller can claim first',
      query: pageRequest,
      returns: pageOf(openTask),
    },
    ({ c, query }) => listOpenTasks(db, peerOf(c), config, query),
  )

  route(
    app,
    'POST /peers/tasks/:id/claim',
    { summary: "Take a child's lease", body: leaseTerm, returns: grant },
    ({ c, id, body }) => claim(api, { peer: peerOf(c), childId: id, ...body }, originOf(c)),
  )

  route(
    app,
    'GET /peers/leases/:id',
    { summary: 'How a lease and its result stand', returns: peerLease },
    async ({ c, id }) => readPeerLease(db, (await own(c, id)).id),
  )

  route(
    app,
    'POST /peers/leases/:id/renew',
    { summary: 'Keep a lease', body: leaseTerm, returns: peerLease },
    async ({ c, id, body }) => {
      await renewLease(store, await own(c, id), body.ttlSeconds, config)
      return readPeerLease(db, id)
    },
  )

  route(
    app,
    'POST /peers/leases/:id/release',
    { summary: 'Give a lease back', returns: peerLease },
    async ({ c, id }) => {
      await giveBack(store, await own(c, id))
      return readPeerLease(db, id)
    },
  )

  route(
    app,
    'PUT /peers/leases/:id/artifact',
    { summary: 'Upload a git bundle', returns: z.object({ artifact: z.string() }) },
    async ({ c, id }) => ({
      artifact: await takeUpload(api, await own(c, id), await readBody(c.env.incoming)),
    }),
  )

  route(
    app,
    'POST /peers/leases/:id/result',
    {
      summary: 'Return a commit or a report, which ends the lease',
      body: peerResult,
      returns: peerLease,
      status: 202,
    },
    async ({ c, id, body }) => {
      await takeResult(api, await own(c, id), body)
      return readPeerLease(db, id)
    },
  )

  serveSource(app, '/peers/leases/:id', async (c, id) => {
    const lease = await own(c, id)
    const checkpoint = await findCheckpoint(db, lease.childId)
    if (!checkpoint || !isHeld(lease, new Date())) throw staleGeneration(lease.generation)
    return restoreWork(db, mirrors, checkpoint)
  })
}
