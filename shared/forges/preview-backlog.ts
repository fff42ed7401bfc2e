import type { Backlog } from '../contracts/dispatch-request.ts'
import { listClaimRefs } from '../git/claim-refs.ts'
import type { Mirror } from '../git/mirror.ts'
import { checkLabels, isWanted, readBacklog } from './backlog.ts'
import { checkAccess } from './check-access.ts'
import type { Issue } from './contract/issues.ts'
import type { Forges } from './forges.ts'

/** The issues that a dispatch could take as things stand. Whether one is blocked is asked only when its turn comes. */
export async function previewBacklog(
  forges: Forges,
  mirror: Mirror,
  repository: string,
  backlog: Backlog,
): Promise<Issue[]> {
  const { issues: tracker } = forges.open(repository)
  await checkAccess(forges, repository)
  await checkLabels(tracker, backlog.labels, 'backlog.labels')
  const [issues, claimed] = await Promise.all([
    readBacklog(tracker, backlog),
    listClaimRefs(mirror, repository),
  ])
  return issues.filter((issue) => isWanted(issue, backlog.labels) && !claimed.has(issue.number))
}
