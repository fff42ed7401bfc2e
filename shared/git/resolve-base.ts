import { existsSync } from 'node:fs'
import { dirname, isAbsolute } from 'node:path'
import { invalidFields, messageOf } from '../errors/errors.ts'
import { hideUrlCredentials } from '../text/text.ts'
import type { Mirror } from './mirror.ts'
import { git } from './run-git.ts'

export interface Base {
  ref: string
  commit: string
}

const LIST_TIMEOUT_MS = 60_000

/** `scheme://…`, or ssh's `user@host:path`. */
export const isGitUrl = (repository: string): boolean => /^\w[\w.@+-]*:/.test(repository)

const badRepository = (message: string) =>
  invalidFields('repository_not_found', [{ field: 'repository', message: hideUrlCredentials(message) }])

function badRef(repository: string, ref: string | undefined) {
  const where = hideUrlCredentials(repository)
  const message = ref
    ? `there is no branch, tag or commit "${ref}" in ${where}`
    : `${where} has no commit on its default branch; commit something, or name a baseRef`
  return invalidFields('ref_not_found', [{ field: 'baseRef', message }])
}

/** Pins the commit that a dispatch starts from. Only a bare commit id on a remote costs a fetch, into `mirror`. */
export async function resolveBase(
  repository: string,
  ref: string | undefined,
  mirror: Mirror,
): Promise<Base> {
  const base = isGitUrl(repository)
    ? await resolveRemote(repository, ref, mirror)
    : await resolveLocal(repository, ref)
  if (base.commit.length !== 40) {
    throw badRepository('uses SHA-256 object names, which Oxfleet cannot work with')
  }
  return base
}

async function resolveLocal(path: string, ref: string | undefined): Promise<Base> {
  if (!isAbsolute(path)) throw badRepository(`"${path}" must be an absolute path or a git URL`)
  if (!existsSync(path)) throw badRepository(`${path} does not exist`)
  // Without a ceiling, a plain folder inside some other repository would pass for one.
  const inPlace = (...args: string[]) => git(path, args, { env: { GIT_CEILING_DIRECTORIES: dirname(path) } })
  const args = ref
    ? ['--verify', '--end-of-options', `${ref}^{commit}`]
    : ['HEAD^{commit}', '--abbrev-ref', 'HEAD']
  const [, commit, branch] =
    /^([0-9a-f]+)\n(.*)/.exec(await inPlace('rev-parse', ...args).catch(() => '')) ?? []
  if (commit) return { ref: ref ?? (branch || 'HEAD'), commit }
  await inPlace('rev-parse', '--git-dir').catch((error) => {
    throw badRepository(`${path} cannot be used: ${messageOf(error)}`)
  })
  throw badRef(path, ref)
}

async function resolveRemote(url: string, ref: string | undefined, mirror: Mirror): Promise<Base> {
  const names = ref
    ? [`refs/heads/${ref}`, `refs/tags/${ref}^{}`, `refs/tags/${ref}`, `${ref}^{}`, ref]
    : ['HEAD']
  const listing = await mirror
    .ask(['ls-remote', '--symref', '--', url, ...names], {
      timeoutMs: LIST_TIMEOUT_MS,
    })
    .catch((error) => {
      throw badRepository(`${url} cannot be read: ${messageOf(error)}`)
    })
  const commits = new Map([...listing.matchAll(/^([0-9a-f]+)\t(.+)$/gm)].map(([, id, name]) => [name, id]))
  const commit = names.map((name) => commits.get(name)).find(Boolean)
  if (commit) return { ref: ref ?? /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1] ?? 'HEAD', commit }
  if (!ref || !/^[0-9a-f]{40}$/.test(ref)) throw badRef(url, ref)
  await mirror.fetch(url, ref).catch(() => {
    throw badRef(url, ref)
  })
  return { ref, commit: ref }
}
