import { randomUUID } from 'node:crypto'
import type { ErrorCode } from '../errors/codes.ts'
import { hasCode, invalidFields, messageOf } from '../errors/errors.ts'
import type { Mirror } from '../git/mirror.ts'
import { findPushRefusal } from '../git/remote-refs.ts'
import { clip, oneLine } from '../text/text.ts'
import type { Description } from './contract/forge.ts'
import type { Forges } from './forges.ts'

const refuse = (code: ErrorCode, message: string) => invalidFields(code, [{ field: 'repository', message }])

/** That the repository is there, and that the token's account can write to it. */
export async function checkAccess(forges: Forges, repository: string): Promise<Description> {
  const [{ key }, token] = [forges.locate(repository), forges.nameCredentials(repository)]
  const description = await forges
    .open(repository)
    .describe()
    .catch((error) => {
      if (!hasCode(error, 'forge_not_found')) throw error
      throw refuse('repository_not_found', `${key} does not exist, or ${token} cannot see it`)
    })
  if (description.isReadOnly) throw refuse('forge_token_refused', `${token} cannot write to ${key}`)
  return description
}

/** Refuses work that the forge would refuse later, when it has been paid for. Gives what only limits the work. */
export async function checkPublishing(
  forges: Forges,
  mirror: Mirror,
  repository: string,
  { base, worksIssues }: { base?: string | undefined; worksIssues: boolean },
): Promise<string[]> {
  const [{ key }, token] = [forges.locate(repository), forges.nameCredentials(repository)]
  const { defaultBranch, isArchived, hasIssues, hasPullRequests } = await checkAccess(forges, repository)
  if (isArchived) throw refuse('forge_refused', `${key} is archived`)
  if (!hasPullRequests) throw refuse('forge_refused', `${key} has pull requests turned off`)
  if (worksIssues && !hasIssues) throw refuse('forge_refused', `${key} has issues turned off`)
  const refusal = await findPushRefusal(mirror, repository)
  if (refusal)
    throw refuse(
      'forge_token_refused',
      `${token} cannot push to ${key}: ${clip(oneLine(messageOf(refusal)), 300)}`,
    )

  const obstacles = await forges.open(repository).findObstacles({
    base: base?.replace(/^refs\/heads\//, '') ?? defaultBranch,
    branch: `oxfleet/${randomUUID().slice(0, 8)}/1-task`,
    email: mirror.identity.GIT_AUTHOR_EMAIL ?? '',
    signs: mirror.signingKey !== undefined,
    worksIssues,
  })
  const fatal = obstacles.filter(({ isFatal }) => isFatal).map(({ text }) => text)
  if (fatal.length > 0)
    throw refuse('publishing_blocked', `no work could be published on ${key}. ${fatal.join(' ')}`)
  return obstacles.map(({ text }) => text)
}
