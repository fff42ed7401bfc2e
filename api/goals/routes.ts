import { stream } from 'hono/streaming'
import { z } from 'zod'
import { changeGoal, createGoal, getGoal, listGoals } from '../../db/goals/goals.ts'
import { decideProposal, getProposal, listProposals } from '../../db/goals/proposals.ts'
import {
  goal,
  goalChange,
  newGoal,
  proposal,
  proposalChange,
  proposalState,
} from '../../shared/contracts/goals.ts'
import { pageOf, pageRequest } from '../../shared/contracts/http.ts'
import { parse } from '../../shared/contracts/parse.ts'
import { policyChange, policyOrder, policyPreview } from '../../shared/contracts/policy.ts'
import { type DraftReply, describeUnfinished, plainConversation } from '../../shared/contracts/wires.ts'
import { unlessCode } from '../../shared/errors/errors.ts'
import { resolveBase } from '../../shared/git/resolve-base.ts'
import { identifyDrafter } from '../gateway/caller.ts'
import type { Gateway } from '../gateway/gateway.ts'
import { bearerOf } from '../http/access.ts'
import type { ApiContext, App } from '../http/context.ts'
import { toOxfleetError } from '../http/problems.ts'
import { readJson, route, whenGone } from '../http/route.ts'
import { applyPolicy, previewPolicy } from './change-policy.ts'

export function goalRoutes(app: App, api: ApiContext): void {
  const { store } = api
  const { db } = store

  route(app, 'POST /goals', {
    summary: 'Store a goal',
    body: newGoal,
    returns: goal,
    status: 201,
    handle: async ({ body }) => {
      const { repository } = body
      // One with no commit yet may have a goal.
      await resolveBase(repository, undefined, api.mirrors.of(repository)).catch(unlessCode('ref_not_found'))
      return createGoal(db, body)
    },
  })

  route(app, 'GET /goals', {
    summary: 'Goals, or the `archived` ones, newest first',
    query: pageRequest.extend({ archived: z.stringbool().default(false) }),
    returns: pageOf(goal),
    handle: ({ query }) => listGoals(db, query),
  })

  route(app, 'GET /goals/:id', {
    summary: 'One goal',
    returns: goal,
    handle: ({ id }) => getGoal(db, id),
  })

  route(app, 'PATCH /goals/:id', {
    summary: "Change a goal's objective or name, or archive it",
    body: goalChange,
    returns: goal,
    handle: ({ id, body }) => changeGoal(db, id, body),
  })

  route(app, 'POST /goals/:id/policy/preview', {
    summary: "What a change to a goal's policy would do",
    body: policyChange,
    returns: policyPreview,
    handle: ({ id, body }) => previewPolicy(api, id, body),
  })

  route(app, 'POST /goals/:id/policy', {
    summary: 'Apply a change that was previewed',
    body: policyOrder,
    returns: goal,
    handle: ({ id, body }) => applyPolicy(api, id, body.previewId, body.change),
  })

  route(app, 'GET /proposals', {
    summary: 'Proposed issues, newest first',
    query: pageRequest.extend({ goalId: z.guid().optional(), state: proposalState.optional() }),
    returns: pageOf(proposal),
    handle: ({ query }) => listProposals(db, query),
  })

  route(app, 'GET /proposals/:id', {
    summary: 'One proposal',
    returns: proposal,
    handle: ({ id }) => getProposal(db, id),
  })

  route(app, 'PATCH /proposals/:id', {
    summary: 'Edit a proposal',
    body: proposalChange,
    returns: proposal,
    handle: ({ id, body }) => decideProposal(store, id, 'proposed', body),
  })

  route(app, 'POST /proposals/:id/approve', {
    summary: 'Have its issue made, once, with any last edits',
    body: proposalChange,
    returns: proposal,
    status: 202,
    handle: ({ id, body }) => decideProposal(store, id, 'approved', body),
  })

  route(app, 'POST /proposals/:id/reject', {
    summary: 'Turn a proposal down',
    returns: proposal,
    handle: ({ id }) => decideProposal(store, id, 'rejected'),
  })
}

const FILL_EVERY_MS = 30_000

/** Where a forge worker asks the model for a goal's next issues, with the key of the backlog that pays for it. */
export function draftRoute(app: App, api: ApiContext, gateway: Gateway): void {
  app.post('/drafts', async (c) => {
    const caller = await identifyDrafter(api, bearerOf(c))
    const conversation = parse(plainConversation, await readJson(c), 'invalid_request')
    const gone = whenGone(c)
    c.header('content-type', 'application/json')
    return stream(c, async (response) => {
      // A model may think for longer than a proxy waits in silence.
      const filling = setInterval(() => response.write('\n'), FILL_EVERY_MS)
      let text = ''
      const reply = await gateway.ask(caller, conversation, { onText: (more) => (text += more) }, gone).then(
        (ending): DraftReply => {
          const how = describeUnfinished(ending)
          return how ? { code: 'reply_unfinished', message: `The model's reply ${how}.` } : { text }
        },
        (thrown): DraftReply | undefined => {
          if (gone.aborted) return undefined
          const { code, message } = toOxfleetError(thrown, api.log)
          return { code, message }
        },
      )
      clearInterval(filling)
      if (reply) await response.write(JSON.stringify(reply))
    })
  })
}
