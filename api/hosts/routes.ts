import { createReadStream } from 'node:fs'
import type { Context } from 'hono'
import { LRUCache } from 'lru-cache'
import { z } from 'zod'
import { getBlob, putBlob } from '../../db/checkpoints/blobs.ts'
import { noteHeartbeat, retireHost } from '../../db/hosts/membership.ts'
import { isCurrent, staleGeneration } from '../../db/leases/leases.ts'
import { receiveReports } from '../../db/lifecycle/apply-reports.ts'
import type { LeaseRow } from '../../db/schema/index.ts'
import { getDispatchRow, getLease } from '../../db/store/rows.ts'
import { pick } from '../../db/store/sql.ts'
import {
  extras,
  joinReceipt,
  joinRequest,
  orders,
  pollRequest,
  reportBatch,
} from '../../shared/contracts/host-protocol.ts'
import { notFound, OxfleetError } from '../../shared/errors/errors.ts'
import { readBody } from '../../shared/http/server.ts'
import { digestOf } from '../../shared/runtime/digest.ts'
import { forbidden } from '../http/access.ts'
import type { ApiContext, ApiEnv, App } from '../http/context.ts'
import { route } from '../http/route.ts'
import { sendBytes, sendStream } from '../http/send-stream.ts'
import { serveSource } from '../http/serve-source.ts'
import { join, speaksFor } from './access.ts'
import { awaitOrders } from './await-orders.ts'
import { downloadLfs, openExtras } from './extras.ts'
import { machineRoutes } from './machine-routes.ts'

type Reporter = Pick<LeaseRow, 'id' | 'hostId' | 'conversationId'>

const nothing = z.object({})

/** How hosts dial in. Only a host of the same release is expected here. */
export function hostRoutes(app: App, api: ApiContext): void {
  const { store, config } = api
  const { db } = store

  async function ownLease<Lease extends Reporter>(c: Context<ApiEnv>, lease: Lease) {
    if (!(await speaksFor(c, db, lease.hostId))) throw forbidden("The lease is another host's.")
    return lease
  }
  async function currentLease(c: Context<ApiEnv>, id: string) {
    const generation = Number(c.req.param('generation'))
    const lease = await ownLease(c, await getLease(db, id))
    if (!isCurrent(lease, generation)) throw staleGeneration(generation)
    return lease
  }
  /** A lease never changes its host or its conversation, and a report is checked against all else when it is applied. */
  const reporting = new LRUCache<string, Reporter>({ max: 10_000 })
  const applyReports = receiveReports(store)
  const extrasOf = openExtras(api)
  const sourceOf = async (c: Context<ApiEnv>, id: string) => extrasOf((await currentLease(c, id)).childId)

  route(app, 'POST /hosts/join', {
    summary: 'A host joins a pool',
    body: joinRequest,
    returns: joinReceipt,
    handle: ({ c, body }) => join(api, c, body),
  })

  machineRoutes(app, api)

  route(app, 'POST /hosts/:id/poll', {
    summary: 'A heartbeat that waits for orders',
    body: pollRequest,
    returns: orders,
    handle: async ({ c, id, body }) => {
      if (!(await speaksFor(c, db, id)) || !(await noteHeartbeat(store, id, body, config.pools)))
        throw notFound('host', id)
      return awaitOrders(api, id, body)
    },
  })

  route(app, 'POST /hosts/:id/leave', {
    summary: 'A host leaves',
    returns: nothing,
    handle: async ({ c, id }) => {
      if (!(await speaksFor(c, db, id))) throw notFound('host', id)
      await retireHost(store, id)
      return {}
    },
  })

  route(app, 'POST /hosts/leases/:id/reports', {
    summary: "A lease's events, checkpoints and end",
    body: reportBatch,
    returns: nothing,
    handle: async ({ c, id, body }) => {
      const lease = await ownLease(c, reporting.get(id) ?? (await getLease(db, id)))
      if (lease.hostId) reporting.set(id, pick(lease, ['id', 'hostId', 'conversationId']))
      await applyReports(lease, body)
      return {}
    },
  })

  route(app, 'PUT /hosts/leases/:id/:generation/blobs/:digest', {
    summary: 'Upload part of a checkpoint',
    returns: nothing,
    handle: async ({ c, id }) => {
      await currentLease(c, id)
      const content = await readBody(c.env.incoming)
      if (digestOf(content) !== c.req.param('digest')) {
        const message = 'The content does not have the digest that it was sent under.'
        throw new OxfleetError('digest_mismatch', message)
      }
      await putBlob(db, content)
      return {}
    },
  })

  route(app, 'GET /hosts/leases/:id/:generation/blobs/:digest', {
    summary: 'Download part of a checkpoint',
    returns: 'application/octet-stream',
    handle: async ({ c, id }) => {
      await currentLease(c, id)
      return sendBytes(await getBlob(db, c.req.param('digest') ?? ''))
    },
  })

  route(app, 'GET /hosts/leases/:id/:generation/extras', {
    summary: "The base commit's submodules and Git LFS files",
    returns: extras,
    handle: async ({ c, id }) => (await sourceOf(c, id)).extras,
  })

  route(app, 'GET /hosts/leases/:id/:generation/lfs/:oid', {
    summary: 'A Git LFS object',
    returns: 'application/octet-stream',
    handle: async ({ c, id }) => {
      const [{ mirror, extras }, oid = ''] = [await sourceOf(c, id), c.req.param('oid')]
      const file = extras.lfs?.find((file) => file.oid === oid)
      if (!file) throw notFound('Git LFS object', oid)
      const { repository } = await getDispatchRow(db, (await getLease(db, id)).dispatchId)
      const path = await mirror.keepLfs(oid, async () => downloadLfs(api, repository, file))
      return sendStream(createReadStream(path))
    },
  })

  serveSource(app, '/hosts/leases/:id/:generation', async (c, id) => (await sourceOf(c, id)).mirror)
}
