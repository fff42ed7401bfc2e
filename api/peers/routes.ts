import type { Context } from 'hono'
import { z } from 'zod'
import { findCheckpoint, restoreWork } from '../../db/checkpoints/restore-work.ts'
import { listPeers } from '../../db/hosts/peers.ts'
import { staleGeneration } from '../../db/leases/leases.ts'
import { giveBack, isHeld, readPeerLease, renewLease } from '../../db/leases/peer-leases.ts'
import { agentContext, contextRequest } from '../../shared/contracts/agent-context.ts'
import { pageOf, pageRequest } from '../../shared/contracts/http.ts'
import {
  accepting,
  addedTasks,
  grant,
  leaseTerm,
  openTask,
  peerLease,
  peerResult,
  peerView,
  rejecting,
} from '../../shared/contracts/peers.ts'
import { childReceipt } from '../../shared/contracts/receipts.ts'
import { readBody } from '../../shared/http/server.ts'
import { originOf } from '../http/access.ts'
import type { ApiContext, ApiEnv, App } from '../http/context.ts'
import { actingFor } from '../http/people.ts'
import { route } from '../http/route.ts'
import { serveSource, streamGit } from '../http/serve-source.ts'
import { getOwnLease, peerOf } from './access.ts'
import { readAgentContext } from './agent-context.ts'
import { claim, listOpenTasks } from './claim.ts'
import { decide, delegate, openArtifact } from './coordinate.ts'
import { takeResult, takeUpload } from './take-result.ts'
import { watchDispatch, watched, watchRequest } from './watch-dispatch.ts'

/** How a peer finds, holds and returns work. */
export function peerRoutes(app: App, api: ApiContext): void {
  const { store, config, mirrors } = api
  const { db } = store
  const own = (c: Context<ApiEnv>, id: string) => getOwnLease(db, peerOf(c), id)

  route(app, 'GET /peers', {
    summary: 'The registered peers',
    returns: pageOf(peerView),
    handle: async () => ({ items: await listPeers(db, config, new Date()), next: null }),
  })

  route(app, 'GET /peers/tasks', {
    summary: 'The tasks open to peers, those that the caller can claim first',
    query: pageRequest,
    returns: pageOf(openTask),
    handle: ({ c, query }) => listOpenTasks(db, peerOf(c), config, query),
  })

  route(app, 'POST /peers/tasks/:id/claim', {
    summary: "Take a child's lease",
    body: leaseTerm,
    returns: grant,
    handle: ({ c, id, body }) => claim(api, { peer: peerOf(c), childId: id, ...body }, originOf(c)),
  })

  route(app, 'GET /peers/leases/:id', {
    summary: 'How a lease and its result stand',
    returns: peerLease,
    handle: async ({ c, id }) => readPeerLease(db, (await own(c, id)).id),
  })

  route(app, 'POST /peers/leases/:id/renew', {
    summary: 'Keep a lease',
    body: leaseTerm,
    returns: peerLease,
    handle: async ({ c, id, body }) => {
      await renewLease(store, await own(c, id), body.ttlSeconds, config)
      return readPeerLease(db, id)
    },
  })

  route(app, 'POST /peers/leases/:id/release', {
    summary: 'Give a lease back',
    returns: peerLease,
    handle: async ({ c, id }) => {
      await giveBack(store, await own(c, id))
      return readPeerLease(db, id)
    },
  })

  route(app, 'PUT /peers/leases/:id/artifact', {
    summary: 'Upload a git bundle',
    returns: z.object({ artifact: z.string() }),
    handle: async ({ c, id }) => ({
      artifact: await takeUpload(api, await own(c, id), await readBody(c.env.incoming)),
    }),
  })

  route(app, 'POST /peers/leases/:id/result', {
    summary: 'Return a commit or a report, which ends the lease',
    body: peerResult,
    returns: peerLease,
    status: 202,
    handle: async ({ c, id, body }) => {
      await takeResult(api, await own(c, id), body)
      return readPeerLease(db, id)
    },
  })

  serveSource(app, '/peers/leases/:id', async (c, id) => {
    const lease = await own(c, id)
    const checkpoint = await findCheckpoint(db, lease.childId)
    if (!checkpoint || !isHeld(lease, new Date())) throw staleGeneration(lease.generation)
    return restoreWork(db, mirrors, checkpoint)
  })
}

/** What the operator may do for any dispatch, and a coordinator for its own. */
export function coordinatorRoutes(app: App, api: ApiContext): void {
  for (const prefix of ['/chat', '/peers'] as const) {
    route(app, `POST ${prefix}/children/:id/accept`, {
      summary: "Accept a child's work",
      body: accepting,
      returns: childReceipt,
      handle: ({ c, id, body }) => decide(actingFor(api, c), c.get('peer'), id, body),
    })
    route(app, `POST ${prefix}/children/:id/reject`, {
      summary: "Turn a child's work down",
      body: rejecting,
      returns: childReceipt,
      handle: ({ c, id, body }) => decide(actingFor(api, c), c.get('peer'), id, body),
    })
  }

  route(app, 'GET /peers/dispatches/:id', {
    summary: 'A dispatch in brief',
    query: watchRequest,
    returns: watched,
    handle: async ({ c, id, query }) => watchDispatch(api, c.get('peer'), id, query),
  })

  route(app, 'POST /peers/dispatches/:id/tasks', {
    summary: 'Add tasks to an open dispatch',
    body: addedTasks,
    returns: z.object({ items: z.array(z.object({ taskId: z.string(), childId: z.uuid() })) }),
    status: 202,
    handle: ({ c, id, body }) => delegate(actingFor(api, c), c.get('peer'), id, body.tasks),
  })

  route(app, 'GET /artifacts/:token', {
    summary: "The diff that an evidence's token stands for",
    returns: 'text/plain',
    handle: async ({ c }) => {
      const { mirror, args } = await openArtifact(api, c.get('peer'), c.req.param('token') ?? '')
      return streamGit(mirror, args, 'text/plain; charset=utf-8')
    },
  })

  route(app, 'GET /agent-context', {
    summary: 'Short guidance, routes and counts for a coordinating agent',
    query: contextRequest,
    returns: agentContext,
    handle: ({ c, query }) => readAgentContext(api, c.get('peer'), query),
  })
}
