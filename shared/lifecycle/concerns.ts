import type { ReviewFinding } from '../contracts/delegation.ts'
import type { ChildResult, CommandResult, Concern, Failure, FileChange } from '../contracts/receipts.ts'
import { concern } from '../contracts/receipts.ts'
import { clip, count, oneLine } from '../text/text.ts'
import type { ReviewEnded } from './events.ts'

const GRAVEST_FIRST = concern.shape.code.options
const FILES_NAMED = 50

export const inOrder = (concerns: readonly Concern[]): Concern[] =>
  concerns
    .map((one) => ({ ...one, files: one.files.slice(0, FILES_NAMED) }))
    .sort((a, b) => GRAVEST_FIRST.indexOf(a.code) - GRAVEST_FIRST.indexOf(b.code))

/** Higher for work whose first concern is graver, and 0 with none. */
export const gravityOf = ([first]: readonly Concern[]): number =>
  first ? GRAVEST_FIRST.length - GRAVEST_FIRST.indexOf(first.code) : 0

/** Such work is never said to have passed validation, and is left to a person. */
export const needsItsChecks = (result: Pick<ChildResult, 'concerns'> | null | undefined): boolean =>
  result?.concerns?.some(({ code }) => code === 'checks_changed') ?? false

const INHERITED = {
  checks_changed: 'passes only with its own changes to the checks',
  review_findings: 'has open findings from its review',
}

/** Work with such a concern lands only when a person names it. */
export const findGraveConcern = ({ concerns = [] }: Pick<ChildResult, 'concerns'>): Concern | undefined =>
  concerns.find(({ code }) =>
    /^(checks_changed|review_findings|tests_removed|checks_bypassed|fleet_config_changed)$/.test(code),
  )

/** A branch includes the work that it builds on, so whoever merges it has to know the worst of that. */
export const inherit = (bases: readonly { taskId: string; result: ChildResult | null }[]): Concern[] =>
  bases.flatMap(({ taskId, result }) =>
    (['checks_changed', 'review_findings'] as const).flatMap((code) => {
      const files = result?.concerns?.find((one) => one.code === code)?.files
      return files
        ? { code, message: `It includes the work of "${taskId}", which ${INHERITED[code]}.`, files }
        : []
    }),
  )

export const describeCheck = ({ exitCode }: CommandResult, result: ChildResult): string =>
  exitCode !== 0 ? 'failed' : needsItsChecks(result) ? 'passed only with its changed checks' : 'passed'

/** Such as "checks changed, new dependencies". */
export const nameConcerns = (concerns: readonly Pick<Concern, 'code'>[] = []): string =>
  concerns.map(({ code }) => code.replaceAll('_', ' ')).join(', ')

export const describeFile = ({ path, added, removed }: FileChange): string =>
  `${added === null ? 'binary' : `+${added} -${removed}`} ${path}`

export const describeConcern = ({ message, files }: Concern): string =>
  files.length > 0 ? `${message} (${clip(oneLine(files.join(', ')), 300)})` : message

export function describeFiles(files: readonly FileChange[]): string {
  const sum = (key: 'added' | 'removed') => files.reduce((total, file) => total + (file[key] ?? 0), 0)
  return `${count(files.length, 'file')}, +${sum('added')} -${sum('removed')}`
}

export const KEEP_SUMMARY = 'End with your whole summary again, since it replaces the earlier one.'

const listFindings = (findings: readonly ReviewFinding[]): string =>
  findings.map(({ file, line, message }) => `- ${file}:${line}: ${message}`).join('\n')

export const objectTo = (findings: readonly ReviewFinding[]): Failure => ({
  code: 'review_findings',
  message: `An independent review asks for changes. Mend what it has right, and say why you leave the rest. ${KEEP_SUMMARY}\n\n${listFindings(findings)}`,
})

/** A review that gave no answer is no approval. */
export function withReview(
  result: ChildResult,
  { id: childId, findings, error }: ReviewEnded['reviewer'],
): ChildResult {
  if (findings?.length === 0) return { ...result, review: { childId, verdict: 'approved' } }
  const open: Concern = findings
    ? {
        code: 'review_findings',
        message: `The review still asks for changes:\n${listFindings(findings)}`,
        files: [...new Set(findings.map(({ file }) => file))],
      }
    : {
        code: 'not_reviewed',
        message: `Its review gave no answer (${error?.code ?? 'cancelled'}).`,
        files: [],
      }
  const review = { childId, verdict: findings ? 'findings' : 'no_answer' } as const
  return { ...result, review, concerns: inOrder([...(result.concerns ?? []), open]) }
}
