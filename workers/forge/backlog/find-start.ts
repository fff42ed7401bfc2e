import { listIssuePullRequests } from '../../../db/pull-requests/stack.ts'
import type { ClaimRow } from '../../../db/schema/index.ts'
import type { Db } from '../../../db/store.ts'
import type { Task } from '../../../shared/contracts/dispatch-request.ts'
import { taskIdOf } from '../../../shared/plan.ts'
import { fetchTip } from '../pull-requests/branches.ts'
import type { Remote } from '../remote.ts'

/** An issue builds on its blockers' work as reviewers have left it: the tip of an open branch, or the base with a merge in it. */
export async function findStart(
  db: Db,
  remote: Remote,
  claim: ClaimRow,
): Promise<Pick<Task, 'tips' | 'needsBase'>> {
  const tips: Record<string, string> = {}
  let { needsBase } = claim
  for (const { issue, pull } of await listIssuePullRequests(db, claim.dispatchId, claim.after)) {
    const tip = pull.mergeCommit ?? (await fetchTip(remote, pull.branch))
    if (tip) tips[taskIdOf(issue)] = tip
    if (pull.mergeCommit) needsBase = true
  }
  return { tips, needsBase }
}
