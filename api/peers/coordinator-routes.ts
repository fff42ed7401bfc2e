import { z } from 'zod'
import { agentContext, contextRequest } from '../../shared/contracts/agent-context.ts'
import { accepting, addedTasks, rejecting } from '../../shared/contracts/peers.ts'
import { childReceipt } from '../../shared/contracts/receipts.ts'
import type { ApiContext, App } from '../http/context.ts'
import { route } from '../http/route.ts'
import { streamGit } from '../http/serve-source.ts'
import { readAgentContext } from './agent-context.ts'
import { openArtifact } from './artifacts.ts'
import { decide, delegate } from './coordinate.ts'
import { watchDispatch, watched, watchRequest } from './watch-dispatch.ts'

/** What the operator may do for any dispatch, and a coordinator for its own. */
export function coordinatorRoutes(app: App, api: ApiContext): void {
  for (const prefix of ['/chat', '/peers'] as const) {
    route(
      app,
      `POST ${prefix}/children/:id/accept`,
      { summary: "Accept a child's aligned evidence", body: accepting, returns: childReceipt },
      ({ c, id, body }) => decide(api, c.get('peer'), id, body),
    )
    route(
      app,
      `POST ${prefix}/children/:id/reject`,
      { summary: "Turn a child's aligned evidence down", body: rejecting, returns: childReceipt },
      ({ c, id, body }) => decide(api, c.get('peer'), id, body),
    )
  }

  route(
    app,
    'GET /peers/dispatches/:id',
    { summary: 'A dispatch in brief', query: watchRequest, returns: watched },
    async ({ c, id, query }) => watchDispatch(api, c.get('peer'), id, query),
  )

  route(
    app,
    'POST /peers/dispatches/:id/tasks',
    {
      summary: 'Add tasks to an open dispatch',
      body: addedTasks,
      returns: z.object({ items: z.array(z.object({ taskId: z.string(), childId: z.uuid() })) }),
      status: 202,
    },
    ({ c, id, body }) => delegate(api, c.get('peer'), id, body.tasks),
  )

  route(
    app,
    'GET /artifacts/:token',
    { summary: "The diff that an evidence's token stands for", returns: 'text/plain' },
    async ({ c }) => {
      const { mirror, args } = await openArtifact(api, c.get('peer'), c.req.param('token') ?? '')
      return streamGit(mirror, args, 'text/plain; charset=utf-8')
    },
  )

  route(
    app,
    'GET /agent-context',
    {
      summary: 'Short guidance, routes and counts for a coordinating agent',
      query: contextRequest,
      returns: agentContext,
    },
    ({ c, query }) => readAgentContext(api, c.get('peer'), query),
  )
}
