import type { ReportItem } from '../../shared/contracts/report.ts'
import { findGraveConcern } from '../../shared/lifecycle/concerns.ts'
import { count } from '../../shared/text/text.ts'
import { listApprovals, toRetry } from '../child/actions.tsx'
import { send } from '../client/request.ts'
import { type Comments, hasComments, listWritten } from '../diff/comments.ts'
import type { Choice, LateChoice } from '../ui/choices.tsx'

export type Group = 'needsAnswer' | 'failed' | 'ready' | 'cancelledWork'

const post = ({ id }: ReportItem, verb: string) => send('POST', `/chat/children/${id}/${verb}`)

const HOW =
  'Its branch moves only to files that have passed validation, and a conflict goes back to its author.'

export function listChoices(item: ReportItem, group: Group, comments: Comments): Choice[] {
  const subject = { ...item, attempt: item.attempts, comments }
  if (group === 'needsAnswer') return listApprovals(subject)
  const retry = toRetry(subject, group === 'ready')
  if (group !== 'ready' || !item.branch) {
    const body = (
      <p>It leaves this list. Find still has it, but by default its files and output go after a week.</p>
    )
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
          {item.caution && <strong> {item.caution}</strong>}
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

const TITLES_SHOWN = 30

/** It names what was on the page when it was asked, so that nothing that came later lands unseen. */
export function toLandAll(ready: readonly ReportItem[]): LateChoice[] {
  const branches = ready.filter(({ branch, landing }) => branch && (!landing || landing.state === 'failed'))
  function prepare(): Omit<Choice, 'label' | 'hotkey'> {
    const ids = new Set(
      branches.flatMap((item) =>
        findGraveConcern(item) || item.caution || hasComments(item.id, item.commit) ? [] : item.id,
      ),
    )
    for (let size = 0; size !== ids.size; ) {
      size = ids.size
      for (const { id, buildsOn } of branches) if (!buildsOn.every((base) => ids.has(base))) ids.delete(id)
    }
    const titles = branches.flatMap(({ id, title }) => (ids.has(id) ? title : []))
    const left = branches.length - ids.size
    return {
      question: `Land ${count(ids.size, 'result')}?`,
      action: 'Land them',
      body: (
        <>
          <p className="small">
            {titles.slice(0, TITLES_SHOWN).join(' · ')}
            {titles.length > TITLES_SHOWN && ' · …'}
          </p>
          <p>{HOW}</p>
          {left > 0 && (
            <p>
              That leaves {count(left, 'result')} with a grave concern or your comments, or built on such
              work.
            </p>
          )}
        </>
      ),
      act: async () => ids.size > 0 && send('POST', '/fleet/land-these', { ids: [...ids] }),
    }
  }
  return branches.length > 1 ? [{ label: 'Land all', hotkey: 'L', prepare }] : []
}
