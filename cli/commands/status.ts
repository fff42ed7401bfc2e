import { describeActs } from '../../shared/contracts/acts.ts'
import { describeRefusedHosts } from '../../shared/contracts/computer-terms.ts'
import { machineView, settingsView } from '../../shared/contracts/fleet.ts'
import { pageOf } from '../../shared/contracts/http.ts'
import { describeLandingState } from '../../shared/contracts/landing.ts'
import { describePhase, isFinal } from '../../shared/contracts/phases.ts'
import { type ChildReceipt, type DispatchReceipt, dispatchReceipt } from '../../shared/contracts/receipts.ts'
import { dispatchStats, failureView } from '../../shared/contracts/stats.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { describeCheck, describeFile, describeFiles } from '../../shared/lifecycle/concerns.ts'
import { describeCounts, describeEvidence, describeUsage } from '../../shared/lifecycle/summarize.ts'
import { clip, oneLine } from '../../shared/text/text.ts'
import { formatUsd } from '../../shared/units/money.ts'
import { NOT_LIVE, withServer } from '../fleet/connect.ts'
import type { CommonFlags } from '../input/settings.ts'
import {
  describeAttempts,
  describeDispatch,
  describePullRequest,
  describeStats,
  listConcerns,
} from '../output/describe.ts'
import { indent, listing, notify, show, tableOfFacts } from '../output/terminal.ts'
import { findReceipt } from './find-receipt.ts'

export const status = (id: string | undefined, flags: CommonFlags & { failed?: boolean; stats?: boolean }) =>
  withServer(flags, async ({ client, isLive }) => {
    const tell = (value: object, text: string, shown: { state: ChildReceipt['state'] }[]) => {
      show(flags, value, text)
      if (!isLive && shown.some(({ state }) => !isFinal(state))) notify(NOT_LIVE)
      return 0
    }
    const { items: machines } = await client.get('/fleet/machines?limit=1000', pageOf(machineView))
    for (const { name, zone, error } of machines.filter(({ error }) => error || !isLive)) {
      notify(
        `The machine ${name} in ${zone} may be costing money. ${error?.message ?? '"oxfleet up" looks after it.'}`,
      )
    }
    const { configNotice } = await client.get('/fleet/settings', settingsView)
    if (configNotice) notify(configNotice)
    if (flags.failed && id !== undefined) throw new OxfleetError('bad_usage', '--failed takes no id.')
    if (flags.stats && id === undefined)
      throw new OxfleetError('bad_usage', '--stats needs the id of a dispatch.')
    if (flags.failed) {
      const page = await client.get('/fleet/failures', pageOf(failureView))
      const entries = page.items.map(
        ({ id, taskId, dispatchId, attempts }) =>
          `${oneLine(taskId)} (${id}), of dispatch ${dispatchId}\n${indent(describeAttempts(attempts))}`,
      )
      return tell(page, entries.join('\n\n') || 'No failed child waits for you.', [])
    }
    if (id === undefined) {
      const page = await client.get('/chat/dispatches?limit=20', pageOf(dispatchReceipt))
      const rows = page.items.map((item) => [
        item.id,
        item.createdAt.replace(/\.\d+/, ''),
        item.state,
        formatUsd(item.usage.costUsd),
        describeCounts(item.counts),
        item.repository,
      ])
      const text = listing(
        ['DISPATCH', 'CREATED', 'STATE', 'COST', 'CHILDREN', 'REPOSITORY'],
        rows,
        'There are no dispatches yet.',
      )
      return tell(page, text, page.items)
    }
    const { dispatch, child } = await findReceipt(client, id)
    if (flags.stats) {
      const stats = await client.get(`/chat/dispatches/${dispatch.id}/stats`, dispatchStats)
      return tell(stats, describeStats(stats), [dispatch])
    }
    if (child) return tell(child, describeChild(child, dispatch), [child])
    const children = await client.children(dispatch.id)
    return tell({ dispatch, children }, describeDispatch(dispatch, children), [dispatch])
  })

function describeChild(child: ChildReceipt, dispatch: DispatchReceipt): string {
  const { result, publication, checkpoint } = child
  const facts = tableOfFacts({
    Task: `${oneLine(child.taskId)}: ${clip(oneLine(child.title), 200)}`,
    Dispatch: child.dispatchId,
    State: `${describePhase(child.phase)} (attempt ${child.attempt})`,
    Profile: `${child.profile}, in wave ${child.wave}`,
    Parent: child.parentId,
    People: describeActs([...dispatch.acts, ...child.acts]),
    'Held by': child.heldBy && `${child.heldBy.peer}, until ${child.heldBy.expiresAt}`,
    Continues: child.continues,
    'Continued as': child.continuedBy,
    Model: child.models
      .map(({ requested, served }) => `${requested}, served as ${served ?? 'unknown'}`)
      .join('; '),
    Result: child.evidence && describeEvidence(child.evidence),
    Waiting: child.blockedBy?.message,
    Issue: child.issue?.url,
    'Pull request': publication?.pullRequest && describePullRequest(publication.pullRequest),
    'Follow-ups': publication?.pullRequest?.followUps.join(', '),
    Branch: result?.branch && `${result.branch} (${publication?.state})`,
    Commit: result?.commit,
    Landing: child.landing && describeLandingState(child.landing),
    Review: result?.review && `${result.review.verdict.replace('_', ' ')}, by ${result.review.childId}`,
    Checkpoint: checkpoint?.at,
    Usage: describeUsage(child.usage),
  })
  const checks = result?.validation.map((check) => `${describeCheck(check, result)}  ${check.command}`)
  const cause = child.error ?? publication?.error
  return [
    facts,
    result?.concerns?.length && `Concerns\n${indent(listConcerns(result.concerns))}`,
    result?.files &&
      `Changes: ${describeFiles(result.files)}\n${indent(result.files.slice(0, 20).map(describeFile).join('\n'))}`,
    child.refusedHosts.length && describeRefusedHosts(child.refusedHosts),
    child.decisions.length && `Decisions\n${indent(child.decisions.map(({ reason }) => reason).join('\n'))}`,
    child.attempts.length > 1 && describeAttempts(child.attempts),
    checks?.length && `Validation\n${indent(checks.join('\n'))}`,
    result?.plan && `To fetch its plan: oxfleet plan --from ${child.id.slice(0, 8)}`,
    result?.summary && `Summary\n${indent(result.summary)}`,
    cause && `Error: ${cause.code}\n${indent(cause.message)}`,
  ]
    .filter(Boolean)
    .join('\n\n')
}
