import type { Verdict } from '../../db/leases/settle-lease.ts'
import type { Outcome, StopReason } from '../../shared/contracts/host-protocol.ts'
import type { Packet } from '../../shared/contracts/packet.ts'
import type { ChildResult, CommandResult, Failure } from '../../shared/contracts/receipts.ts'
import { checkBinding } from '../../shared/evidence.ts'
import { describeFailedCommand } from '../../shared/failed-command.ts'
import { planRetry, type Setback } from '../../shared/planning/retry.ts'

/** What the control plane found in the stored bundle, with its own git. */
export type Work =
  | {
      commit: string
      summary: string
      changesFiles: boolean
      unresolved?: readonly string[]
      /** Set when it changes what it may not, or what cannot be published. */
      trespass?: Failure | undefined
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
  work: Work | undefined
  isWriting: boolean
  /** Its effect may lie wholly outside the repository, and a report then stands for it. */
  isProduction: boolean
  /** It works for another child, so it gets no branch, and may find that nothing needs changing. */
  isSub: boolean
  validate: readonly string[]
  branch: string
  /** Set when its checkpoint hands sub-tasks over, or asks a question. */
  handover: { deadlineMs: number } | undefined
  /** Undefined when its profile has left the config. */
  setback: Omit<Setback, 'error'> | undefined
  hostLossesLeft: number
}

/** Why the gateway stops a lease for its harness's own doing. */
const HALTS: Partial<Record<StopReason, string>> = {
  harness_looping:
    'The harness made the same tool call, and got the same result, again and again. Try another way.',
  task_cost_ceiling: "Its next request could have passed the task's own costCeilingUsd.",
}

export function judge(findings: Findings): Verdict {
  const { packet, isPeers, outcome, stopReason, work, handover, setback } = findings
  const reject = (error: Failure, result: ChildResult | null = null): Verdict => ({
    kind: 'reject',
    error,
    result,
    retry: setback && planRetry({ ...setback, error }),
  })

  if (handover) return { kind: 'continue', hostLost: false, handover }
  const halt = stopReason && outcome?.kind !== 'worked' && HALTS[stopReason]
  if (halt) return reject({ code: stopReason, message: halt })
  const wasTurnedAway = stopReason === 'cost_ceiling' || stopReason === 'lanes_exhausted'
  const isGivenUp = outcome === null && (isPeers || stopReason === 'given_back')
  if (isGivenUp || outcome?.kind === 'stopped' || (wasTurnedAway && outcome?.kind === 'failed')) {
    return { kind: 'continue', hostLost: false }
  }
  if (outcome === null || outcome.kind === 'interrupted') {
    if (findings.hostLossesLeft > 0) return { kind: 'continue', hostLost: true }
    const last = outcome?.message ?? 'Its host stopped answering.'
    const message = `It was interrupted more often than recovery.maxHostLosses allows. The last time: ${last}`
    return { kind: 'reject', error: { code: 'host_lost', message }, result: null, retry: undefined }
  }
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
  if (!fault && isPeers && findings.validate.length > 0)
    return { kind: 'continue', hostLost: false, stage: 'check' }
  const error = fault ?? checkValidation(findings.validate, outcome.validation)
  if (error) return reject(error, result)
  if (work.alreadyDone)
    return { kind: 'accept', result: { ...result, summary: work.alreadyDone.evidence, alreadyDone: true } }
  return {
    kind: 'accept',
    result: { ...result, branch: work.changesFiles && !findings.isSub ? findings.branch : null },
  }
}

function checkDiff(
  { isWriting, isProduction, isSub, isPeers, setback }: Findings,
  work: Exclude<Work, { problem: string }>,
): Failure | undefined {
  const said = work.summary.trim()
  if (work.trespass) return work.trespass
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
    if (setback?.isJoin)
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
