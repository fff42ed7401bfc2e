import { type DispatchRequest, dispatchRequest } from '../shared/contracts/dispatch-request.ts'
import { OxfleetError } from '../shared/errors.ts'
import { isGitUrl } from '../shared/git/resolve-base.ts'
import { git } from '../shared/git/run-git.ts'
import { parse } from '../shared/parse.ts'
import { locateRepository } from './settings.ts'
import { currentRepository, type Overrides } from './task-file.ts'

export interface BacklogFlags {
  label?: string[]
  allIssues?: boolean
  limit?: number
  prove?: boolean
  base?: string
  validate?: string[]
  profile?: string
}

/** With no repository named, it is the one we are in. */
export function locateGiven(given: string | undefined): string {
  if (given === '') throw new OxfleetError('bad_usage', '--repo is empty.')
  return given ? locateRepository(given, '.') : currentRepository()
}

export async function findOrigin(clone: string): Promise<string | undefined> {
  const origin = await git(clone, ['config', '--get', 'remote.origin.url']).catch(() => '')
  return isGitUrl(origin) ? origin.trim() : undefined
}

/** Issues are on a forge, so a clone stands for its `origin`. */
export async function findForgeRepository(given: string | undefined): Promise<string> {
  const repository = locateGiven(given)
  const url = isGitUrl(repository) ? repository : await findOrigin(repository)
  if (url) return url
  throw new OxfleetError(
    'no_forge',
    `${repository} is no clone of a repository on a forge. Give its URL with --repo.`,
  )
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
