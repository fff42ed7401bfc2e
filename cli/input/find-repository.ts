import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { isGitUrl } from '../../shared/git/resolve-base.ts'
import { git } from '../../shared/git/run-git.ts'

export function findUpward(name: string, folder = process.cwd()): string | undefined {
  if (existsSync(join(folder, name))) return join(folder, name)
  return dirname(folder) === folder ? undefined : findUpward(name, dirname(folder))
}

/** A path in a file is relative to that file. */
export function locateRepository(repository: string, from: string): string {
  const path = resolve(from, repository.replace(/^~(?=\/|$)/, homedir()))
  return isGitUrl(repository) && !existsSync(path) ? repository : path
}

export const currentRepository = (): string => dirname(findUpward('.git') ?? resolve('.git'))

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
