import { type DispatchRequest, dispatchRequest } from '../shared/contracts/dispatch-request.ts'
import { OxfleetError } from '../shared/errors.ts'
import { parse } from '../shared/parse.ts'
import { findForgeRepository } from './find-repository.ts'
import type { Overrides } from './task-file.ts'

export interface BacklogFlags {
  label?: string[]
  allIssues?: boolean
  limit?: number
  prove?: boolean
  base?: string
  validate?: string[]
  profile?: string
}

export async function toBacklogRequest(flags: BacklogFlags & Overrides): Promise<DispatchRequest> {
  if (flags.allIssues && flags.label)
    throw new OxfleetError('bad_usage', 'Give --label or --all-issues, not both.')
  const request = {
    repository: await findForgeRepository(flags.repo),
    backlog: { labels: flags.allIssues ? [] : flags.label, limit: flags.limit, prove: flags.prove },
    baseRef: flags.base,
    validate: flags.validate,
    profile: flags.profile,
    goalId: flags.goal,
    concurrency: flags.concurrency,
    costCeilingUsd: flags.costCeiling,
    taskCostCeilingUsd: flags.taskCostCeiling,
  }
  return parse(dispatchRequest, request, 'invalid_request')
}
