import { isAbsolute } from 'node:path'
import { messageOf, OxfleetError } from '../errors/errors.ts'
import { git } from './run-git.ts'

/** Where a local clone that was made with `--filter` gets the objects that it lacks. */
export async function findPromisor(repository: string): Promise<string | undefined> {
  if (!isAbsolute(repository)) return undefined
  const ask = (...args: string[]) => git(repository, args).catch(() => '')
  const [, remote] =
    /^remote\.(.+)\.promisor true$/m.exec(await ask('config', '--get-regexp', '\\.promisor$')) ?? []
  return remote && (await ask('remote', 'get-url', '--', remote)).trim()
}

export const explainPartialClone = (repository: string, cause: unknown): OxfleetError =>
  new OxfleetError(
    'git_failed',
    `${repository} is a partial clone, and the remote that has the rest of its history cannot be read: ${messageOf(cause)}`,
  )
