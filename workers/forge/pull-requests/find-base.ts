import type { Stack } from '../../../db/pull-requests/stack.ts'
import { listRefs } from '../../../shared/git/remote-refs.ts'
import type { Remote } from '../remote.ts'

/**
 * The branch that a pull request belongs on: that of a lower one that is still open, else where those below it were
 * merged, else its dispatch's base. A tag, a commit or a branch that is gone gives way to the default branch.
 */
export async function findBase(
  { forge, mirror, url }: Remote,
  { merged, unmerged }: Stack,
  baseRef: string,
): Promise<string> {
  const spent = new Set(merged.map(({ branch }) => branch))
  const wanted = [
    ...unmerged.filter(({ state }) => state === 'open').map(({ branch }) => branch),
    ...merged.flatMap(({ link }) => (link && !spent.has(link.base) ? [link.base] : [])),
    baseRef.replace(/^refs\/heads\//, ''),
  ]
  const present = await listRefs(
    mirror,
    url,
    wanted.map((branch) => `refs/heads/${branch}`),
  )
  return (
    wanted.find((branch) => present.has(`refs/heads/${branch}`)) ?? (await forge.describe()).defaultBranch
  )
}
