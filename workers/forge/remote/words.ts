import type { ChildReceipt, Failure } from '../../../shared/contracts/receipts.ts'
import { DONE_LABEL } from '../../../shared/forges/backlog.ts'
import {
  describeCheck,
  describeConcern,
  describeFile,
  describeFiles,
} from '../../../shared/lifecycle/concerns.ts'
import { describeUsage } from '../../../shared/lifecycle/summarize.ts'
import { defuse, scrub } from '../../../shared/text/safe-text.ts'
import { clip, fence, oneLine } from '../../../shared/text/text.ts'

// Everything that Oxfleet says on a forge. The limits keep each text under GitHub's 65,536 characters.
const COMMITS_SHOWN = 50
const CONCERNS_SHOWN = 15
const FILES_SHOWN = 20
const CONCERN_LENGTH = 1500
const SUMMARY_LENGTH = 10_000
const LINE_LENGTH = 200

type Secrets = readonly string[]
type ChildIds = Pick<ChildReceipt, 'dispatchId' | 'id'>

export interface Commit {
  id: string
  subject: string
}

const paragraphs = (...parts: (string | false | null | undefined)[]): string =>
  parts.filter(Boolean).join('\n\n')
const line = (text: string, secrets: Secrets): string => clip(oneLine(scrub(text, secrets)), LINE_LENGTH)

const quote = (text: string, secrets: Secrets): string =>
  defuse(clip(scrub(text.trim(), secrets), SUMMARY_LENGTH)).replace(/^/gm, '> ')

/** Only a message's first line is Oxfleet's own. The rest is a program's output. */
export function describeCause({ code, message }: Failure, secrets: Secrets): string {
  const [first = ''] = message.split('\n')
  return `\`${code}\`: ${defuse(line(first.replace(/( Its last words)?:$/, ''), secrets))}`
}

const describeReceipts = ({ dispatchId, id }: ChildIds): string =>
  `**Receipts:** dispatch \`${dispatchId}\`, child \`${id}\``

function describeValidation({ result }: ChildReceipt, secrets: Secrets): string {
  if (!result?.validation.length) return '**Validation:** no command was set, so nothing was checked.'
  const rows = result.validation.map(
    (check) =>
      `${describeCheck(check, result)} in ${(check.durationMs / 1000).toFixed(1)} s: ${line(check.command, secrets)}`,
  )
  return `**Validation**\n\n${fence(rows.join('\n'))}`
}

/** What a reviewer wants to know first. */
function describeChange({ result }: ChildReceipt, secrets: Secrets): string {
  const { concerns = [], files = [], review } = result ?? {}
  const items = concerns.slice(0, CONCERNS_SHOWN).map((concern) => {
    const text = defuse(clip(scrub(describeConcern(concern), secrets), CONCERN_LENGTH))
    return `- \`${concern.code}\`: ${text.replaceAll('\n', '\n  ')}`
  })
  const rows = files.slice(0, FILES_SHOWN).map((file) => defuse(line(describeFile(file), secrets)))
  if (files.length > rows.length) rows.push(`and ${files.length - rows.length} more`)
  return paragraphs(
    items.length > 0 && `**Concerns**\n\n${items.join('\n')}`,
    files.length > 0 && `**Changes:** ${describeFiles(files)}\n\n${fence(rows.join('\n'))}`,
    review?.verdict === 'approved' && '**Review:** an independent harness approved it.',
  )
}

function describeWork(child: ChildReceipt, commits: readonly Commit[], secrets: Secrets): string {
  const rows = commits
    .slice(0, COMMITS_SHOWN)
    .map(({ id, subject }) => `- ${id} ${defuse(line(subject, secrets))}`)
  if (commits.length > rows.length) rows.push(`- and ${commits.length - rows.length} more`)
  const { inputTokens, outputTokens } = child.usage.raw
  return paragraphs(
    describeChange(child, secrets),
    `**Commits**\n\n${rows.join('\n')}`,
    describeValidation(child, secrets),
    `**Usage:** ${describeUsage(child.usage)}; ${inputTokens} tokens in, ${outputTokens} out`,
    describeReceipts(child),
  )
}

export const announcement = (dispatchId: string): string =>
  `Oxfleet has claimed this issue and is working on it.\n\n**Receipt:** dispatch \`${dispatchId}\``

export const closeout = (
  child: ChildReceipt,
  pull: number,
  commits: readonly Commit[],
  secrets: Secrets,
): string => paragraphs(`Oxfleet's work on this issue is in #${pull}.`, describeWork(child, commits, secrets))

/** Here and below, `summary` is a model's last words, never a command's output. */
const describeAccount = (summary: string, secrets: Secrets): string =>
  summary.trim() && `The model's own account:\n\n${quote(summary, secrets)}`

export const followUpReport = (
  child: ChildReceipt,
  commits: readonly Commit[],
  summary: string,
  secrets: Secrets,
): string =>
  paragraphs(
    'Oxfleet has followed up on this pull request.',
    describeAccount(summary, secrets),
    describeWork(child, commits, secrets),
  )

/** How the work that a comment asked for has ended. */
export function outcome(child: ChildReceipt, summary: string, secrets: Secrets): string {
  const error = child.error ?? (child.publication?.state === 'failed' ? child.publication.error : null)
  const pull = child.publication?.pullRequest
  const what = error
    ? `Oxfleet could not do that. ${describeCause(error, secrets)}`
    : child.state === 'cancelled'
      ? 'Oxfleet could not do that, since the work was cancelled.'
      : pull
        ? `Oxfleet has worked on that, in #${pull.number}.`
        : 'Oxfleet has looked into that, and changed nothing.'
  return paragraphs(what, !error && describeAccount(summary, secrets), describeReceipts(child))
}

export function pullRequestBody(
  child: ChildReceipt,
  basePulls: readonly number[],
  summary: string,
  secrets: Secrets,
) {
  return paragraphs(
    child.issue && `Closes #${child.issue.number}.`,
    basePulls.length > 0 &&
      `Stacked on ${basePulls.map((number) => `#${number}`).join(' and ')}, to be merged first.`,
    describeChange(child, secrets),
    describeAccount(summary, secrets),
    describeValidation(child, secrets),
    describeReceipts(child),
  )
}

export function release(why: string, label?: string, child?: ChildIds): string {
  return paragraphs(
    `Oxfleet has released this issue. ${why}`,
    label && `It is not taken again until the label \`${label}\` is removed.`,
    child && describeReceipts(child),
  )
}

export const asking = (question: string, child: ChildIds, secrets: Secrets): string =>
  paragraphs(
    'Oxfleet has a question, and waits for a collaborator to reply here.',
    quote(question, secrets),
    describeReceipts(child),
  )

export const nothingToDo = (child: ChildReceipt, secrets: Secrets): string =>
  paragraphs(
    "Oxfleet has released this issue, because it seems to be done already. The harness's evidence:",
    quote(child.result?.summary ?? '', secrets),
    describeValidation(child, secrets),
    `Close it, or remove the label \`${DONE_LABEL}\` to have it taken again.`,
    describeReceipts(child),
  )

export const notice = (text: string, secrets: Secrets): string =>
  `Oxfleet leaves this to a person. ${sentence(text, secrets)}`

export const sentence = (text: string, secrets: Secrets): string =>
  defuse(clip(oneLine(scrub(text, secrets)), 2000))
