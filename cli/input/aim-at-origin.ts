import { findDefaults, locate } from '../../shared/config/repositories.ts'
import { configFile } from '../../shared/config/schema.ts'
import type { DispatchRequest } from '../../shared/contracts/dispatch-request.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { isGitUrl } from '../../shared/git/resolve-base.ts'
import { git } from '../../shared/git/run-git.ts'
import { currentRepository, findOrigin } from './find-repository.ts'
import { findForge } from './inspect-clone.ts'
import type { Settings } from './settings.ts'

/**
 * Turns a run in a clone into one on the clone's `origin`, from the branch that is checked out. Where the config has
 * nothing for the origin, the clone's entry serves, and so does the forge that its address shows.
 */
export async function aimAtOrigin(
  settings: Settings,
  request: DispatchRequest,
): Promise<{ settings: Settings; request: DispatchRequest }> {
  const { config, env } = settings
  const clone = isGitUrl(request.repository) ? currentRepository() : request.repository
  const origin = isGitUrl(request.repository) ? request.repository : await findOrigin(clone)
  if (!origin) throw new OxfleetError('no_clone', `${clone} has no remote called origin, with a URL.`)
  const found = locate(config, origin) ? undefined : findForge(origin, env)
  const forges = [
    ...config.forges,
    ...(found && env[found.tokenEnv] ? configFile.parse({ forges: [found.entry] }).forges : []),
  ]
  const entry = !findDefaults({ ...config, forges }, origin) && findDefaults(config, clone)
  const repositories = entry ? [...config.repositories, { ...entry, url: origin }] : config.repositories
  const isOwn = (await findOrigin(clone)) === origin
  const branch = isOwn ? await git(clone, ['branch', '--show-current']).catch(() => '') : ''
  const { setup, validate } = entry || {}
  return {
    settings: { ...settings, config: { ...config, forges, repositories } },
    request: {
      ...request,
      setup: request.setup ?? setup,
      validate: request.validate ?? validate,
      repository: origin,
      baseRef: request.baseRef ?? (branch.trim() || undefined),
    },
  }
}
