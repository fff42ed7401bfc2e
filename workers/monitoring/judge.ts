import type { Question } from '../../shared/contracts/delegation.ts'
import type { Task } from '../../shared/contracts/dispatch-request.ts'
import type { Outcome, StopReason } from '../../shared/contracts/host-protocol.ts'
import type { Packet } from '../../shared/contracts/packet.ts'
import type { ChildResult, CommandResult, Failure } from '../../shared/contracts/receipts.ts'
import type { PackedFiles } from '../../shared/git/pack-files.ts'
import type { Verdict } from '../../shared/lifecycle/events.ts'
import { checkBinding } from '../../shared/lifecycle/evidence.ts'
import { describeFailedCommand } from '../../shared/lifecycle/feedback.ts'

/** What the control plane found in the stored bundle, with its own git. */
export type Inspection =
  | {
      commit: string
      /** Set when `commit` is a squash of the checkpoint's history. It replaces that with the verdict. */
      squashed?: PackedFiles | undefined
      summary: string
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
  work: Inspection | undefined
  isWriting: boolean
  /** Its effect may lie wholly outside the repository, and a report then stands for it. */
  isProduction: boolean
  /** It works for another child, so it gets no branch, and may find that nothing needs changing. */
  isSub: boolean
  validate: readonly string[]
  branch: string
  /** Set when the lease's last checkpoint hands sub-tasks over, or asks a question. */
  handover: { subTasks: Task[]; question: Question | null } | undefined
  /** The task merges the work of others. */
  isJoin: boolean
  /** What an earlier child of the same integration has published already. */
  publishedCommit: string | undefined
}

/** Why the gateway stops a lease for its harness's own doing. */
const HALTS = {
  harness_looping:
    'The harness made the same tool call, and got the same result, again and again. Try another way.',
  task_cost_ceiling: "Its next request could have passed the task's own costCeilingUsd.",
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
  const wasHalted = stopReason === 'harness_looping' || stopReason === 'task_cost_ceiling'
  if (wasHalted && outcome?.kind !== 'worked') return reject({ code: stopReason, message: HALTS[stopReason] })
  const wasTurnedAway = stopReason === 'cost_ceiling' || stopReason === 'lanes_exhausted'
  const isGivenUp = outcome === null && (isPeers || stopReason === 'given_back')
  if (isGivenUp || outcome?.kind === 'stopped' || (wasTurnedAway && outcome?.kind === 'failed'))
    return { kind: 'stopped' }
  if (outcome === null || outcome.kind === 'interrupted')
    return { kind: 'host-lost', message: outcome?.message ?? 'Its host stopped answering.' }
  if (outcome.kind === 'failed') return reject(outcome.error)
  if (!work || 'problem' in work) {
    return reject({
      code: 'work_unreadable',
      message: `Its work cannot be read: ${work?.problem ?? 'none was stored'}`,
    })
  }

  const result = { branch: null, commit: work.commit, validation: outcome.validation, summary: work.summary }
  const fault =
    (packet ? checkBinding(packet, outcome.binding, work.changesFiles) : undefined) ??
    checkDiff(findings, work)
  if (!fault && isPeers && findings.validate.length > 0) return { kind: 'unvalidated' }
  const error = fault ?? checkValidation(findings.validate, outcome.validation)
  if (error) return reject(error, result)
  if (work.alreadyDone)
    return { kind: 'passed', result: { ...result, summary: work.alreadyDone.evidence, alreadyDone: true } }
  return {
    kind: 'passed',
    result: { ...result, branch: work.changesFiles && !findings.isSub ? findings.branch : null },
  }
}

function checkDiff(
  { isWriting, isProduction, isSub, isPeers, isJoin, publishedCommit }: Findings,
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
  if (work.commit === publishedCommit) {
    const message = 'No task has completed with a change since the last integration, whose branch stands.'
    return { code: 'nothing_to_merge', message }
  }
  if (isWriting && !isSub && !work.changesFiles && !(isProduction && said)) {
    if (isJoin)
      return {
        code: 'nothing_to_merge',
        message: 'None of the tasks that it merges completed with a change.',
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
  results: readonly CommandResult[],
): Failure | undefined {
  const failed = results.find(({ exitCode }) => exitCode !== 0)
  if (failed) return { code: 'validation_failed', message: describeFailedCommand(failed) }
  const skipped = commands.find((command, index) => results[index]?.command !== command)
  return skipped === undefined
    ? undefined
    : { code: 'validation_failed', message: `"${skipped}" was not run.` }
}
