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
  base?: string
  validate?: string[]
  profile?: string
}

/** Issues are on a forge, so a clone stands for its `origin`. With no repository named, it is the one we are in. */
export async function findForgeRepository(given: string | undefined): Promise<string> {
  if (given === '') throw new OxfleetError('bad_usage', '--repo is empty.')
  const repository = given ? locateRepository(given, '.') : currentRepository()
  if (isGitUrl(repository)) return repository
  const origin = await git(repository, ['config', '--get', 'remote.origin.url']).catch(() => '')
  if (isGitUrl(origin)) return origin.trim()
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
    backlog: { labels: flags.allIssues ? [] : flags.label, limit: flags.limit },
    baseRef: flags.base,
    validate: flags.validate,
    profile: flags.profile,
    goalId: flags.goal,
    concurrency: flags.concurrency,
    costCeilingUsd: flags.costCeiling,
  }
  return parse(dispatchRequest, request, 'invalid_request')
}
