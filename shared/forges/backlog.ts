import type { Backlog } from '../contracts/dispatch-request.ts'
import { suggest } from '../contracts/parse.ts'
import { invalidFields } from '../errors/errors.ts'
import { collect } from '../runtime/turns.ts'
import { hasLabel, type Issue, type IssueTracker } from './contract/issues.ts'

/** For people to see. The claim itself is a ref. */
export const CLAIMED_LABEL = 'oxfleet:claimed'
/** No installation takes an issue while it carries this. */
export const FAILED_LABEL = 'oxfleet:failed'

/** Nor while it carries this: a harness found nothing to do, and a person should close it. */
export const DONE_LABEL = 'oxfleet:already-done'
/** Nor this: a person stopped the work, which a watch would otherwise begin again at once. */
export const STOPPED_LABEL = 'oxfleet:stopped'
export const SETTLED_LABELS = [FAILED_LABEL, DONE_LABEL, STOPPED_LABEL]

export const isWanted = (issue: Issue, labels: readonly string[]): boolean =>
  issue.isOpen &&
  !issue.isPullRequest &&
  !SETTLED_LABELS.some((name) => hasLabel(issue.labels, name)) &&
  labels.every((name) => hasLabel(issue.labels, name))

/** The open issues with the labels, oldest first. An issue that is opened meanwhile can make a page repeat one. */
export async function readBacklog(
  tracker: IssueTracker,
  { labels }: Pick<Backlog, 'labels'>,
): Promise<Issue[]> {
  const issues = await collect(tracker.list({ labels }))
  return [...new Map(issues.map((issue) => [issue.number, issue])).values()].sort(
    (a, b) => a.number - b.number,
  )
}

const NOT_PROSE = /^ {0,3}(`{3,}|~{3,})[\s\S]*?^ {0,3}\1|<!--[\s\S]*?-->/gm
const DEPENDS_ON = /\b(?:depends on|blocked by)((?:(?:[\s,:*_&-]|and\b|\[[ x]\]){0,40}#\d{1,9}\b)+)/gi
const LIST_OF_BLOCKERS =
  /\b(?:depends on|blocked by)[ \t:*_]*\s{1,6}((?:^ {0,8}(?:[-*+]|\d{1,3}\.) .*\r?\n?)+)/gim
const ITEM = /^ *\S+ (?:\[[ x]\] )?#\d{1,9}\b/gim

/** The issues that a body names as its blockers: "Depends on #12 and #13", or a list after "Blocked by:". */
export function findNamedBlockers(body: string): number[] {
  const prose = body.replace(NOT_PROSE, '')
  const named = [
    ...[...prose.matchAll(DEPENDS_ON)].map(([, list = '']) => list),
    ...[...prose.matchAll(LIST_OF_BLOCKERS)].flatMap(([, list = '']) => list.match(ITEM) ?? []),
  ]
  return [...new Set(named.flatMap((text) => text.match(/(?<=#)\d+/g) ?? []).map(Number))]
}

export async function checkLabels(
  tracker: IssueTracker,
  labels: readonly string[],
  field: string,
): Promise<void> {
  const known = labels.length > 0 ? await tracker.listLabels() : []
  const missing = labels
    .filter((name) => !hasLabel(known, name))
    .map((name) => ({ field, message: `the repository has no label "${name}"${suggest(name, known)}` }))
  if (missing.length > 0) throw invalidFields('label_not_found', missing)
}
