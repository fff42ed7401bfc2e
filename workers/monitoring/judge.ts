import { parse as parsePath } from 'node:path'
import type { Question } from '../../shared/contracts/delegation.ts'
import type { Task } from '../../shared/contracts/dispatch-request.ts'
import type { Outcome, StopReason, Validated } from '../../shared/contracts/host-protocol.ts'
import type { Packet } from '../../shared/contracts/packet.ts'
import type { ChildResult, Concern, Failure } from '../../shared/contracts/receipts.ts'
import type { PackedFiles } from '../../shared/git/pack-files.ts'
import { inOrder, KEEP_SUMMARY } from '../../shared/lifecycle/concerns.ts'
import type { Verdict } from '../../shared/lifecycle/events.ts'
import { checkBinding } from '../../shared/lifecycle/evidence.ts'
import { describeFailedCommand } from '../../shared/lifecycle/feedback.ts'
import { clip } from '../../shared/text/text.ts'
import type { ChangedFile } from './find-concerns.ts'
import { findConcerns } from './find-concerns.ts'

/** What the control plane found in the stored bundle, with its own git. */
export type Inspection =
  | {
      commit: string
      tree: string
      files: readonly ChangedFile[]
      /** Set when `commit` has a tidier history than the checkpoint's, which it replaces with the verdict. */
      rewritten?: { files: PackedFiles; start: string } | undefined
      summary: string
      /** Whether it differs from where it began, and from what the child that it continues has published. */
      changesFiles: boolean
      unresolved?: readonly string[]
      /** Set when it changes what it may not, or what cannot be published. */
      violation?: Failure | undefined
      /** Its harness's case that nothing needs changing, and the files that it cites and that are not there. */
      alreadyDone?: { evidence: string; missing: readonly string[] } | undefined
    }
  | { problem: string }

export interface Findings {
  /** Null when the lease ended before its launch. */
  packet: Packet | null
  /** A peer held the lease. It is not asked to run validation, since it could report anything. */
  isPeers: boolean
  /** Null when the host never said how the lease ended. */
  outcome: Outcome | null
  stopReason: StopReason | null
  stopMessage: string | null
  work: Inspection | undefined
  isWriting: boolean
  /** Its effect may lie wholly outside the repository, and a report then stands for it. */
  isProduction: boolean
  /** It works for another child, so it gets no branch, and may find that nothing needs changing. */
  isSub: boolean
  /** A person has spoken to it, so words with no change are a result. */
  mayAnswer: boolean
  validate: readonly string[]
  branch: string
  /** Set when the lease's last checkpoint hands sub-tasks over, or asks a question. */
  handover: { subTasks: Task[]; question: Question | null } | undefined
  /** The task merges the work of others. */
  isJoin: boolean
  isIntegration: boolean
  /** The concerns of the work that its branch includes. */
  inherited: readonly Concern[]
  /** Set for an independent review. */
  review: { hasAnswer: boolean } | undefined
  /** Set for a planner, and null when it has handed none in. */
  plan: string | null | undefined
}

const FILES_LISTED = 1000

/** Why the gateway stops a lease for good. */
const HALTS = {
  harness_looping:
    'The harness made the same tool call, and got the same result, again and again. Try another way.',
  task_cost_ceiling: "Its next request could have passed the task's own costCeilingUsd.",
  lane_failed: 'Its provider failed one request again and again, while it served others.',
}

/** What a lease's evidence amounts to. What then becomes of the child is for `advance` to say. */
export function judge(findings: Findings): Verdict {
  const { packet, isPeers, outcome, stopReason, work, handover } = findings
  const reject = (error: Failure, result: ChildResult | null = null): Verdict => ({
    kind: 'failed',
    error,
    result,
  })

  if (handover) return { kind: 'handed-over', ...handover }
  const wasHalted =
    stopReason === 'harness_looping' || stopReason === 'task_cost_ceiling' || stopReason === 'lane_failed'
  if (wasHalted && outcome?.kind !== 'worked')
    return reject({ code: stopReason, message: `${HALTS[stopReason]} ${findings.stopMessage ?? ''}`.trim() })
  const wasTurnedAway =
    stopReason === 'cost_ceiling' || stopReason === 'finishing_first' || stopReason === 'lanes_exhausted'
  const isGivenUp = outcome === null && (isPeers || stopReason === 'given_back')
  if (isGivenUp || outcome?.kind === 'stopped' || (wasTurnedAway && outcome?.kind === 'failed'))
    return { kind: 'stopped' }
  if (outcome === null)
    return { kind: 'host-lost', message: `Its host stopped answering. ${findings.stopMessage ?? ''}`.trim() }
  if (outcome.kind === 'interrupted') return { kind: 'host-lost', message: outcome.message }
  if (outcome.kind === 'failed') return reject(outcome.error)
  if (!work || 'problem' in work) {
    return reject({
      code: 'work_unreadable',
      message: `Its work cannot be read: ${work?.problem ?? 'none was stored'}`,
    })
  }

  const result = { branch: null, commit: work.commit, validation: outcome.validation, summary: work.summary }
  // Whatever a planner or a reviewer did to the files in trying them is thrown away.
  if (findings.plan) return { kind: 'passed', result: { ...result, plan: findings.plan } }
  if (findings.plan === null)
    return reject({
      code: 'no_plan',
      message: `The planner ended with no plan that the plan tool had taken. It said:\n${work.summary}`,
    })
  if (findings.review)
    return findings.review.hasAnswer
      ? { kind: 'passed', result }
      : reject({ code: 'no_review', message: 'The reviewer ended without calling the review tool.' })
  const unbound = packet ? checkBinding(packet, outcome.binding, work.changesFiles) : undefined
  if (findings.mayAnswer && !unbound && !work.changesFiles && work.summary.trim())
    return { kind: 'passed', result }
  const fault = unbound ?? checkDiff(findings, work)
  if (!fault && isPeers && findings.validate.length > 0) return { kind: 'unvalidated' }
  const error = fault ?? checkValidation(findings.validate, outcome, work.tree)
  if (error) return reject(error, result)
  if (work.alreadyDone)
    return { kind: 'passed', result: { ...result, summary: work.alreadyDone.evidence, alreadyDone: true } }
  if (!work.changesFiles || findings.isSub) return { kind: 'passed', result }

  const { concern, objection } = weighChecks(outcome, work.summary, findings.isIntegration) ?? {}
  const concerns = inOrder([
    ...(concern ? [concern] : []),
    ...findConcerns(work.files, work.summary, outcome),
    ...findings.inherited,
  ])
  const files = work.files
    .slice(0, FILES_LISTED)
    .map(({ path, added, removed }) => ({ path, added, removed }))
  return {
    kind: 'passed',
    result: { ...result, branch: findings.branch, tree: work.tree, concerns, files },
    objection,
  }
}

/** Work that fails with the base's checks always carries a concern. Its author is asked about that, unless it has said why. */
function weighChecks({ neededChecks }: Validated, summary: string, isIntegration: boolean) {
  if (!neededChecks) return undefined
  const { files, failure } = neededChecks
  const [, given] = /^[\W_]*Changed checks[*_]*:[*_]*\s*(\S.*?)(?:\n\n|$(?!\n))/ims.exec(summary) ?? []
  const reason = isIntegration
    ? 'The tasks that it merges changed them.'
    : `${given ? 'Its reason' : 'Asked why, it said'}: ${clip((given ?? summary).trim(), 1000) || 'nothing.'}`
  const concern: Concern = {
    code: 'checks_changed',
    message: `It passes only with its own changes to the tests or to what runs them. ${reason}`,
    files,
  }
  const message = [
    `Your work passes only with your changes to these files, which are tests or say how the checks run:\n${files
      .slice(0, 50)
      .map((path) => `- ${path}`)
      .join('\n')}`,
    `With them as they were, ${failure}`,
    `Restore them and make the code pass. If the task really makes them wrong, keep your changes and say why, in a paragraph that begins "Changed checks:". A person will then have to approve. ${KEEP_SUMMARY}`,
  ].join('\n\n')
  const objection: Failure | undefined =
    given || isIntegration ? undefined : { code: 'checks_changed', message }
  return { concern, objection }
}

function checkDiff(
  { isWriting, isProduction, isSub, isPeers, isJoin }: Findings,
  work: Exclude<Inspection, { problem: string }>,
): Failure | undefined {
  const said = work.summary.trim()
  if (work.violation) return work.violation
  if (work.unresolved?.length) {
    return {
      code: 'merge_conflict',
      message: `A merge's conflict markers are still in:\n${work.unresolved.join('\n')}`,
    }
  }
  if (work.alreadyDone) {
    const { missing } = work.alreadyDone
    const message = `It says that the task is already done, but cites files that are not there:\n${missing.join('\n')}`
    return missing.length > 0 ? { code: 'no_changes', message } : undefined
  }
  if (isWriting && !isSub && !work.changesFiles && !(isProduction && said)) {
    if (isJoin)
      return {
        code: 'nothing_to_merge',
        message:
          'None of the tasks that it merges has completed with a change that is not integrated already.',
      }
    return {
      code: 'no_changes',
      message: `${isPeers ? 'The peer' : 'The harness'} changed no file.${said && ` Its last words:\n${said}`}`,
    }
  }
  if (!isWriting && work.changesFiles) {
    return { code: 'read_only_changed', message: 'A read-only task changed files.' }
  }
  if (!isWriting && !said) return { code: 'no_report', message: 'A read-only task ended without a report.' }
  return undefined
}

function checkValidation(
  commands: readonly string[],
  validated: Validated,
  tree: string,
): Failure | undefined {
  const { validation: results, ignored = [], log = '' } = validated
  const failed = results.find(({ exitCode }) => exitCode !== 0)
  const failure =
    validated.failure ??
    (failed && { code: 'validation_failed' as const, message: describeFailedCommand(failed) })
  if (failure) return { ...failure, message: failure.message + describeIgnored(ignored, log) }
  const skipped = commands.find((command, index) => results[index]?.command !== command)
  if (skipped !== undefined) return { code: 'validation_failed', message: `"${skipped}" was not run.` }
  const isOther = validated.tree !== undefined && validated.tree !== tree
  return isOther
    ? { code: 'evidence_mismatch', message: 'What was validated is not the commit that was stored.' }
    : undefined
}

/** Those that the failure names come first. */
function describeIgnored(paths: readonly string[], log: string): string {
  if (paths.length === 0) return ''
  const isNamed = (path: string) => Number(log.includes(parsePath(path).name))
  const named = paths.toSorted((a, b) => isNamed(b) - isNamed(a)).slice(0, 10)
  return `\n\nThat was on a clean checkout of the commit. Git ignores these new files, so they were not committed, and are gone now. If the work needs one, write it again and add it with "git add --force":\n${named.map((path) => `- ${path}`).join('\n')}`
}
