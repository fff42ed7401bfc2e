import { useMutation } from '@tanstack/react-query'
import { ListChecks, LoaderCircle, RotateCcw } from 'lucide-react'
import { memo } from 'react'
import { Link } from 'wouter'
import type { Message } from '../../shared/contracts/chat.ts'
import { describeCached } from '../../shared/lifecycle/summarize.ts'
import { formatCost } from '../../shared/units/money.ts'
import { send } from '../client/request.ts'
import { putPlanInDraft } from '../compose/draft.ts'
import { findPlan } from '../compose/plan.ts'
import { Button } from '../ui/controls.tsx'
import { formatCount } from '../ui/format.ts'
import { Markdown } from '../ui/markdown.tsx'
import { Problem } from '../ui/notices.tsx'

interface Props {
  message: Message
  isLast: boolean
  /** Another has taken its place, so the model is no longer told of it. */
  isReplaced: boolean
}

export const MessageView = memo(({ message, isLast, isReplaced }: Props) => {
  if (message.role === 'user') return <p className="said typed">{message.content}</p>
  if (!isReplaced) return <Reply message={message} isLast={isLast} />
  return (
    <details className="replaced">
      <summary className="muted small">An earlier reply</summary>
      <Reply message={message} isLast={false} />
    </details>
  )
})

function Reply({ message, isLast }: Omit<Props, 'isReplaced'>) {
  const { id, conversationId, content, state, error, failedTries = [] } = message
  const retry = useMutation({ mutationFn: () => send('POST', `/chat/messages/${id}/retry`) })
  const plan = state === 'completed' ? findPlan(content) : undefined
  return (
    <article className="stack tight" aria-label="Reply" aria-busy={state === 'streaming'}>
      {failedTries.length > 0 && (
        <p className="muted small typed" role="log" aria-label="Failed tries">
          {failedTries.map(describeTry).join('\n')}
        </p>
      )}
      {content && <Markdown>{content}</Markdown>}
      <Problem error={retry.error ?? error} />
      {state === 'streaming' ? (
        <p className="row muted small" role="status">
          <LoaderCircle className="spins" /> {content ? 'Writing…' : 'Waiting for the model…'}
        </p>
      ) : (
        <footer className="row wrap">
          <span className="receipt muted small">{describeReply(message)}</span>
          {plan && (
            <Link
              to={`/c/${conversationId}/dispatch`}
              className="button"
              onClick={(event) =>
                putPlanInDraft(conversationId, id, { tasks: plan }) || event.preventDefault()
              }
            >
              <ListChecks /> Review this plan
            </Link>
          )}
          {isLast && (
            <Button kind="quiet" disabled={retry.isPending} onClick={() => retry.mutate()}>
              <RotateCcw /> Retry
            </Button>
          )}
        </footer>
      )}
    </article>
  )
}

const describeTry = ({ lane, fault, mayBeBilled }: Message['failedTries'][number]): string =>
  `A try on ${lane} failed (${fault.replaceAll('_', ' ')})${mayBeBilled ? ', and may be billed' : ''}.`

function describeReply({ state, lane, model, usage }: Message): string {
  const facts = usage
    ? [
        lane,
        model ?? 'model unknown',
        `${usage.estimated ? 'about ' : ''}${formatCount(usage.raw.inputTokens)} in, ${formatCount(usage.raw.outputTokens)} out${describeCached(usage)}`,
        usage.heldUsd > 0 ? 'cost not known yet' : formatCost(usage),
      ]
    : ['No request reached a provider']
  return [...(state === 'cancelled' ? ['Stopped'] : []), ...facts].join(' · ')
}
