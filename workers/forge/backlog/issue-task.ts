import { listIssuePullRequests } from '../../../db/pull-requests/stack.ts'
import type { ClaimRow } from '../../../db/schema/index.ts'
import type { Db } from '../../../db/store/store.ts'
import type { Task } from '../../../shared/contracts/dispatch-request.ts'
import { type TaskDefaults, taskRequest } from '../../../shared/contracts/dispatch-request.ts'
import type { Forge, Issue } from '../../../shared/forges/forge.ts'
import { taskIdOf } from '../../../shared/planning/plan.ts'
import { clip, oneLine } from '../../../shared/text/text.ts'
import { fetchTip } from '../pull-requests/branches.ts'
import type { Remote } from '../remote/remote.ts'
import { isMarked } from '../remote/remote.ts'
import { fence, UNTRUSTED, withoutClosingWords } from '../remote/safe-text.ts'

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

const BODY_LENGTH = 100_000
const COMMENT_LENGTH = 20_000
/** The latest are kept. */
const COMMENTS = 30

/** The task that an issue states. Of its comments, only those by people who can write to the repository count. */
export async function toTask(
  forge: Forge,
  issue: Issue,
  claim: ClaimRow,
  defaults: TaskDefaults,
): Promise<Task> {
  const trusted = new Map<string, boolean>()
  const comments: string[] = []
  for (const { author, body } of (await forge.listComments(issue.number)).toReversed()) {
    if (!author || isMarked(body)) continue
    if (!trusted.has(author)) trusted.set(author, await forge.canWrite(author))
    if (trusted.get(author))
      comments.unshift(`A comment by ${author}, a collaborator:\n\n${fence(clip(body, COMMENT_LENGTH))}`)
    if (comments.length === COMMENTS) break
  }
  const prompt = [
    `Resolve issue #${issue.number} of this repository. The issue follows. ${UNTRUSTED}`,
    fence(`${issue.title}\n\n${clip(issue.body, BODY_LENGTH)}`),
    ...comments,
  ].join('\n\n')
  return {
    ...taskRequest.parse({ prompt }),
    ...defaults,
    id: taskIdOf(issue.number),
    title: withoutClosingWords(oneLine(issue.title)) || `Issue ${issue.number}`,
    dependsOn: claim.after.map(taskIdOf),
  }
}
