import type { Context } from 'hono'
import { z } from 'zod'
import { acceptDispatch, checkDispatch, previewDispatch } from '../../db/dispatches/accept-dispatch.ts'
import { changeBudgets } from '../../db/dispatches/change-budgets.ts'
import { resumeDispatch, retryChild } from '../../db/dispatches/continue-work.ts'
import type { Idempotency, Made } from '../../db/dispatches/create-dispatch.ts'
import { findNewerBase } from '../../db/landings/newer-base.ts'
import { cancelDispatch } from '../../db/lifecycle/orders.ts'
import { unpause } from '../../db/lifecycle/pause.ts'
import { listChildren } from '../../db/receipts/read-children.ts'
import { getDispatch, listDispatches } from '../../db/receipts/read-dispatches.ts'
import { readOverview } from '../../db/receipts/read-overview.ts'
import { changeChild } from '../../db/store/change.ts'
import { getDispatchRow } from '../../db/store/rows.ts'
import {
  budgetChange,
  cancelMode,
  dispatchRequest,
  retryRequest,
} from '../../shared/contracts/dispatch-request.ts'
import { pageOf, pageRequest } from '../../shared/contracts/http.ts'
import { overview } from '../../shared/contracts/overview.ts'
import { strictObject } from '../../shared/contracts/parse.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import { childReceipt, dispatchReceipt, preview } from '../../shared/contracts/receipts.ts'
import { rehearsal } from '../../shared/contracts/rehearsal.ts'
import { messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import { resolveBase } from '../../shared/git/resolve-base.ts'
import { rehearse } from '../../shared/planning/preview.ts'
import { digestOfJson } from '../../shared/runtime/digest.ts'
import type { ApiContext, App } from '../http/context.ts'
import { streamEvents } from '../http/event-stream.ts'
import { actingFor } from '../http/people.ts'
import { route } from '../http/route.ts'

const key = z.string().min(1).max(255)
const headers = z.object({ 'Idempotency-Key': key })

/** The digest is of the body as it was sent, so it does not change when a release adds a default. */
function readIdempotency(c: Context, json: unknown): Idempotency {
  const { data: idempotencyKey } = key.safeParse(c.req.header('idempotency-key'))
  if (idempotencyKey) return { idempotencyKey, requestDigest: digestOfJson([c.req.path, json]) }
  const message =
    'Send an Idempotency-Key header of 1 to 255 characters, so that a repeat makes no second dispatch.'
  throw new OxfleetError('idempotency_key_required', message)
}

const answer = (c: Context, { receipt, isNew }: Made) =>
  c.json(receipt, isNew ? 202 : 200, { location: `/chat/dispatches/${receipt.id}` })

export function dispatchRoutes(app: App, api: ApiContext): void {
  const { store, config } = api
  const { db } = store

  route(app, 'POST /chat/dispatches', {
    summary: 'Dispatch tasks, or a backlog',
    headers,
    body: dispatchRequest,
    returns: dispatchReceipt,
    status: 202,
    handle: async ({ c, body, json }) =>
      answer(c, await acceptDispatch(actingFor(api, c), body, readIdempotency(c, json))),
  })

  route(app, 'POST /chat/dispatches/preview', {
    summary: 'What a request would do; nothing is stored',
    body: dispatchRequest,
    returns: preview,
    handle: async ({ body }) => {
      const { repository, baseRef } = body
      const [{ preview }, noBase] = await Promise.all([
        previewDispatch(api, body),
        resolveBase(repository, baseRef, api.mirrors.of(repository)).then(() => null, messageOf),
      ])
      return { ...preview, refusal: noBase ?? preview.refusal }
    },
  })

  route(app, 'POST /chat/dispatches/dry-run', {
    summary: 'The same with every task in full, and with all the checks of a real dispatch',
    body: dispatchRequest,
    returns: rehearsal,
    handle: async ({ body }) => {
      const { plan, issues, preview } = await previewDispatch(api, body)
      const refusal = await checkDispatch(api, body).then(
        () => null,
        (error) =>
          error instanceof OxfleetError
            ? { code: error.code, message: messageOf(error) }
            : Promise.reject(error),
      )
      return rehearse(plan, issues, preview, refusal)
    },
  })

  route(app, 'GET /chat/dispatches', {
    summary: 'Dispatches, or only the `open` ones, newest first',
    query: pageRequest.extend({ conversationId: z.guid().optional(), open: z.stringbool().optional() }),
    returns: pageOf(dispatchReceipt),
    handle: ({ query }) => listDispatches(db, query),
  })

  route(app, 'GET /chat/dispatches/:id', {
    summary: 'The parent receipt',
    returns: dispatchReceipt,
    handle: ({ id }) => getDispatch(db, id),
  })

  route(app, 'GET /chat/dispatches/:id/overview', {
    summary: 'The dispatch and all its children in brief, with their histories',
    returns: overview,
    handle: ({ id }) => readOverview(db, id),
  })

  route(app, 'GET /chat/dispatches/:id/children', {
    summary: 'The child receipts, in the order of their tasks',
    query: pageRequest,
    returns: pageOf(childReceipt),
    handle: async ({ id, query }) => listChildren(db, (await getDispatchRow(db, id)).id, query),
  })

  route(app, 'GET /chat/dispatches/:id/events', {
    summary: "A dispatch's lifecycle and its harnesses' output, until it is final",
    returns: 'text/event-stream',
    handle: async ({ c, id }) =>
      streamEvents(api, c, {
        conversationId: (await getDispatchRow(db, id)).conversationId,
        scope: { dispatchId: id, hasOutput: c.req.query('output') !== 'false' },
        hasEnded: async () => isFinal((await getDispatchRow(db, id)).state),
      }),
  })

  route(app, 'PATCH /chat/dispatches/:id', {
    summary: "Change a live dispatch's budgets",
    body: budgetChange,
    returns: dispatchReceipt,
    handle: async ({ id, body }) => {
      await changeBudgets(store, id, body, config.budgets)
      return getDispatch(db, id)
    },
  })

  route(app, 'POST /chat/dispatches/:id/cancel', {
    summary: 'Stop a dispatch, or let what is running finish',
    body: strictObject({ mode: cancelMode.default('checkpoint') }),
    returns: dispatchReceipt,
    status: 202,
    handle: async ({ c, id, body }) => {
      await cancelDispatch(actingFor(api, c).store, id, body.mode)
      return getDispatch(db, id)
    },
  })

  route(app, 'POST /chat/dispatches/:id/resume', {
    summary: 'Continue unfinished children in a new dispatch',
    headers,
    body: budgetChange,
    returns: dispatchReceipt,
    status: 202,
    handle: async ({ c, id, body, json }) =>
      answer(
        c,
        await resumeDispatch(
          actingFor(api, c).store,
          id,
          { ...readIdempotency(c, json), budgets: body },
          config.budgets,
        ),
      ),
  })

  route(app, 'POST /chat/dispatches/:id/unpause', {
    summary: 'Go on after a run of failures',
    returns: dispatchReceipt,
    handle: async ({ id }) => {
      await unpause(store, id)
      return getDispatch(db, id)
    },
  })

  route(app, 'POST /chat/children/:id/retry', {
    summary: 'Continue one child, with guidance, in a new dispatch',
    headers,
    body: retryRequest,
    returns: dispatchReceipt,
    status: 202,
    handle: async ({ c, id, body, json }) => {
      const request = { ...readIdempotency(c, json), ...body }
      const newerBase = await findNewerBase(db, api.mirrors, id)
      const retrying = changeChild(actingFor(api, c).store, id, (change, child) =>
        retryChild(change, child, request, config.budgets, newerBase),
      )
      return answer(c, await retrying)
    },
  })
}
