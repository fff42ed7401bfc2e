import type { ReportItem } from '../../shared/contracts/report.ts'
import { findGraveConcern } from '../../shared/lifecycle/concerns.ts'
import { count } from '../../shared/text/text.ts'
import { listApprovals, toRetry } from '../child/actions.tsx'
import { send } from '../client/request.ts'
import { type Comments, listWritten } from '../diff/comments.ts'
import type { Choice } from '../ui/choices.tsx'

export type Group = 'needsAnswer' | 'failed' | 'ready' | 'cancelledWork'

const post = ({ id }: ReportItem, verb: string) => send('POST', `/chat/children/${id}/${verb}`)

const HOW =
  'Its branch moves only to files that have passed validation, and a conflict goes back to its author.'

export function listChoices(item: ReportItem, group: Group, comments: Comments): Choice[] {
  const subject = { ...item, attempt: item.attempts, comments }
  if (group === 'needsAnswer') return listApprovals(subject)
  const retry = toRetry(subject, group === 'ready')
  if (group !== 'ready' || !item.branch) {
    const body = <p>It leaves this list. Find still has it.</p>
    return [
      retry,
      {
        label: 'Dismiss',
        hotkey: 'd',
        question: 'Dismiss this?',
        action: 'Dismiss it',
        body,
        act: () => post(item, 'dismiss'),
      },
    ]
  }
  const unsent = listWritten(comments).length
  return [
    {
      ...{ label: 'Land', hotkey: 'l', isPrimary: true, question: 'Land this work?', action: 'Land it' },
      body: (
        <p>
          It lands whatever its concerns, after the work that it builds on. {HOW}
          {unsent > 0 && <strong> Your {count(unsent, 'comment')} will not be sent.</strong>}
        </p>
      ),
      act: () => post(item, 'land'),
    },
    retry,
    {
      ...{ label: 'Discard', hotkey: 'd', question: 'Discard this work?', action: 'Discard it' },
      body: (
        <p>{item.pullRequest && 'Its pull request is closed. '}Work that builds on it cannot land either.</p>
      ),
      act: () => post(item, 'discard'),
    },
  ]
}

/** It names what was on the page when it was asked, so that nothing that came later lands unseen. */
export function toLandAll(ready: readonly ReportItem[]): Choice[] {
  const branches = ready.filter(({ branch, landing }) => branch && !landing)
  const safe = branches.filter((item) => !findGraveConcern(item))
  if (safe.length < 2) return []
  const left = branches.length - safe.length
  return [
    {
      ...{
        label: 'Land all',
        hotkey: 'L',
        question: `Land ${count(safe.length, 'result')}?`,
        action: 'Land them',
      },
      body: (
        <p>
          {HOW}{' '}
          {left > 0 &&
            `That leaves ${count(left, 'result')} with a concern about its checks, for you to land by itself.`}
        </p>
      ),
      act: () => send('POST', '/fleet/land-these', { ids: safe.map(({ id }) => id) }),
    },
  ]
}
