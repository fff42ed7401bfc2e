import { useRef } from 'react'
import { describeActs } from '../../shared/contracts/acts.ts'
import { describeRefusedHosts } from '../../shared/contracts/computer-terms.ts'
import { describeLandingState } from '../../shared/contracts/landing.ts'
import { listFacts, type ReportItem } from '../../shared/contracts/report.ts'
import { nameConcerns } from '../../shared/lifecycle/concerns.ts'
import { clip, oneLine } from '../../shared/text/text.ts'
import { AnswerBox, ReviewPlan } from '../child/actions.tsx'
import { refresh } from '../client/request.ts'
import { ChangedFiles } from '../diff/changes.tsx'
import { useComments } from '../diff/comments.ts'
import { Choices } from '../ui/choices.tsx'
import { InsideLink } from '../ui/controls.tsx'
import { formatTime, inWords, nameOfRepository, withoutAnsi } from '../ui/format.ts'
import { useKeys } from '../ui/keys.ts'
import { Markdown, OutsideLink } from '../ui/markdown.tsx'
import { Concerns, Problem } from '../ui/notices.tsx'
import { type Group, listChoices } from './choices.tsx'

interface Props {
  item: ReportItem
  group: Group
  isChosen: boolean
  onChoose(): void
}

export const reread = () => Promise.all([refresh('/fleet/report'), refresh('/fleet/landings')])

export function Entry({ item, group, isChosen, onChoose }: Props) {
  const { id, title, repository, at, blockedBy, error, summary, concerns, landing, pullRequest, acts } = item
  const facts = [
    nameOfRepository(repository),
    ...listFacts(item),
    formatTime(at),
    ...(acts.some(({ by }) => by !== 'operator') ? [describeActs(acts)] : []),
  ]
  // The button here does what a held landing's last line says to type.
  const note =
    item.caution ??
    (landing
      ? `Landing: ${describeLandingState(landing).replace(/\nTo land it all the same: .*/, '')}`
      : pullRequest?.notice)
  return (
    <article id={`entry-${id}`} className="entry card stack tight" aria-label={title} data-chosen={isChosen}>
      <button type="button" className="head" aria-expanded={isChosen} onClick={onChoose}>
        <strong className="cut">{title}</strong>
        <span className="muted small" title={repository}>
          {facts.join(' · ')}
        </span>
        {!isChosen && concerns.length > 0 && (
          <span className="toned small" data-tone="warn">
            {nameConcerns(concerns)}
          </span>
        )}
        {!isChosen && (
          <span className="cut small">
            {oneLine(withoutAnsi((blockedBy ?? error)?.message ?? note ?? summary))}
          </span>
        )}
      </button>
      {isChosen && note && <p className="typed small">{inWords(clip(note, 1000))}</p>}
      {isChosen && <Details item={item} group={group} />}
    </article>
  )
}

function Details({ item, group }: Pick<Props, 'item' | 'group'>) {
  const { id, title, issue, pullRequest, blockedBy, error, summary, commit, refusedHosts, isPlan } = item
  const comments = useComments(id, commit)
  const box = useRef<HTMLDivElement>(null)
  useKeys({
    c: () =>
      box.current
        ?.querySelector<HTMLElement>('.message-box textarea, .lines, summary:not(:has(+ .lines))')
        ?.focus(),
  })
  const isAsking = blockedBy?.code === 'needs_input'
  return (
    <div ref={box} className="stack">
      <div className="choices row wrap">
        {isPlan && <ReviewPlan id={id} />}
        <Choices
          key={item.attempts}
          about={title}
          choices={listChoices(item, group, comments)}
          onDone={reread}
        />
        <span className="grow" />
        {issue && <OutsideLink href={issue.url}>Issue #{issue.number}</OutsideLink>}
        {pullRequest && <OutsideLink href={pullRequest.url}>Pull request #{pullRequest.number}</OutsideLink>}
        <InsideLink to={`/child/${id}`}>See how it went</InsideLink>
      </div>
      {blockedBy && <p className="typed">{blockedBy.message}</p>}
      {isAsking && <AnswerBox id={id} question={blockedBy.message} onSent={reread} />}
      <Problem error={error} />
      <Concerns concerns={item.concerns} />
      {refusedHosts.length > 0 && <p className="typed small">{describeRefusedHosts(refusedHosts)}</p>}
      {summary && <Markdown>{withoutAnsi(summary)}</Markdown>}
      {commit && !isAsking && (item.diffstat || item.branch || error) && (
        <ChangedFiles childId={id} version={commit} startsOpen comments={comments} />
      )}
    </div>
  )
}
