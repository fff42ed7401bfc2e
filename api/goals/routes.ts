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
import { policyChange, policyOrder, policyPreview } from '../../shared/contracts/policy.ts'
import { invalidFields } from '../../shared/errors/errors.ts'
import { isGitUrl } from '../../shared/git/resolve-base.ts'
import type { ApiContext, App } from '../http/context.ts'
import { route } from '../http/route.ts'
import { applyPolicy, previewPolicy } from './change-policy.ts'

export function goalRoutes(app: App, api: ApiContext): void {
  const { store } = api
  const { db } = store

  route(
    app,
    'POST /goals',
    { summary: 'Store a goal', body: newGoal, returns: goal, status: 201 },
    ({ body }) => {
      if (isGitUrl(body.repository) || body.repository.startsWith('/')) return createGoal(db, body)
      throw invalidFields('invalid_request', [
        { field: 'repository', message: 'must be a git URL or an absolute path' },
      ])
    },
  )

  route(
    app,
    'GET /goals',
    { summary: 'Goals, newest first', query: pageRequest, returns: pageOf(goal) },
    ({ query }) => listGoals(db, query),
  )

  route(app, 'GET /goals/:id', { summary: 'One goal', returns: goal }, ({ id }) => getGoal(db, id))

  route(
    app,
    'PATCH /goals/:id',
    { summary: "Change a goal's objective", body: goalChange, returns: goal },
    ({ id, body }) => changeGoal(db, id, body),
  )

  route(
    app,
    'POST /goals/:id/policy/preview',
    { summary: "What a change to a goal's policy would do", body: policyChange, returns: policyPreview },
    ({ id, body }) => previewPolicy(api, id, body),
  )

  route(
    app,
    'POST /goals/:id/policy',
    { summary: 'Apply a change that was previewed', body: policyOrder, returns: goal },
    ({ id, body }) => applyPolicy(api, id, body.previewId, body.change),
  )

  route(
    app,
    'GET /proposals',
    {
      summary: 'Proposed issues, newest first',
      query: pageRequest.extend({ goalId: z.guid().optional(), state: proposalState.optional() }),
      returns: pageOf(proposal),
    },
    ({ query }) => listProposals(db, query),
  )

  route(app, 'GET /proposals/:id', { summary: 'One proposal', returns: proposal }, ({ id }) =>
    getProposal(db, id),
  )

  route(
    app,
    'PATCH /proposals/:id',
    { summary: 'Edit a proposal', body: proposalChange, returns: proposal },
    ({ id, body }) => decideProposal(store, id, 'proposed', body),
  )

  route(
    app,
    'POST /proposals/:id/approve',
    {
      summary: 'Have its issue made, once, with any last edits',
      body: proposalChange,
      returns: proposal,
      status: 202,
    },
    ({ id, body }) => decideProposal(store, id, 'approved', body),
  )

  route(app, 'POST /proposals/:id/reject', { summary: 'Turn a proposal down', returns: proposal }, ({ id }) =>
    decideProposal(store, id, 'rejected'),
  )
}
