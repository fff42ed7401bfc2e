import { useQuery } from '@tanstack/react-query'
import { ListChecks } from 'lucide-react'
import { Link } from 'wouter'
import type { Blocker, ChildReceipt, DispatchReceipt, Failure } from '../../shared/contracts/receipts.ts'
import { verbFor } from '../../shared/lifecycle/blockers.ts'
import { count } from '../../shared/text/text.ts'
import { get, send } from '../client/request.ts'
import { putPlanInDraft } from '../compose/draft.ts'
import { type Comments, listWritten, quoteComment } from '../diff/comments.ts'
import type { Choice } from '../ui/choices.tsx'
import { Field, LongField } from '../ui/controls.tsx'
import { MessageBox } from '../ui/message-box.tsx'

/** As much of a child as decides what can be done with it. */
export interface Subject {
  id: string
  title: string
  attempt: number
  blockedBy: Blocker | null
  error: Failure | null
  comments: Comments
}

const pathOf = ({ id }: Pick<Subject, 'id'>) => `/chat/children/${id}`

function Advice({ label, comments, isNeeded }: { label: string; comments: Comments; isNeeded: boolean }) {
  const { length } = listWritten(comments)
  return (
    <>
      {length > 0 && <p>With your {count(length, 'comment')} on its lines.</p>}
      <LongField
        label={label}
        name="advice"
        rows={4}
        required={isNeeded && length === 0}
        placeholder="Ctrl-Enter sends it."
      />
    </>
  )
}

const readAdvice = (form: FormData, comments: Comments): string =>
  [String(form.get('advice')).trim(), ...listWritten(comments).map(quoteComment)].filter(Boolean).join('\n\n')

/** For a child that waits for a person's word. */
export function listApprovals(subject: Subject): Choice[] {
  const { blockedBy, attempt, comments } = subject
  const verb = blockedBy && verbFor(blockedBy)
  const approve: Choice = {
    ...{
      label: 'Approve',
      hotkey: 'a',
      isPrimary: true,
      question: 'Approve this production action?',
      action: 'Approve it',
    },
    body: <p>It starts as soon as there is room, and you are asked again before any retry.</p>,
    act: () => send('POST', `${pathOf(subject)}/approve`),
  }
  const accept: Choice = {
    ...{ label: 'Accept', hotkey: 'a', isPrimary: true, question: 'Accept this work?', action: 'Accept it' },
    body: <p>The child completes, its changes are published, and the tasks that depend on it start.</p>,
    act: () => send('POST', `${pathOf(subject)}/accept`, { attempt }),
  }
  const reject: Choice = {
    ...{ label: 'Send back', hotkey: 's', question: 'Send this work back?', action: 'Send it back' },
    body: <Advice label="What its next attempt should do" comments={comments} isNeeded />,
    act: (form) =>
      send('POST', `${pathOf(subject)}/reject`, { attempt, reason: readAdvice(form, comments) }).then(() =>
        comments.set([]),
      ),
  }
  return verb === 'approve' ? [approve] : verb === 'accept' ? [reject, accept] : []
}

/** For a child that has ended. Work that is good so far is sent back, and other work is retried. */
export function toRetry(
  subject: Subject,
  isGood: boolean,
  onMade?: (dispatch: DispatchReceipt) => void,
): Choice {
  const { error, comments } = subject
  return {
    hotkey: 's',
    ...(isGood
      ? { label: 'Send back', question: 'Send this work back?', action: 'Send it back' }
      : { label: 'Retry', question: 'Continue this child?', action: 'Continue it' }),
    body: (
      <>
        <p>It goes on from where it ended, in a new dispatch that shares this one's ceiling.</p>
        {error?.code === 'task_cost_ceiling' && (
          <Field
            label="The task's new ceiling in dollars, with what it has spent"
            name="ceiling"
            type="number"
            min={0}
            step="any"
            required
          />
        )}
        <Advice label="What it should do differently" comments={comments} isNeeded={isGood} />
      </>
    ),
    async act(form, key) {
      const message = readAdvice(form, comments) || undefined
      const taskCostCeilingUsd = form.has('ceiling') ? Number(form.get('ceiling')) : undefined
      const made = await send<DispatchReceipt>(
        'POST',
        `${pathOf(subject)}/retry`,
        { message, taskCostCeilingUsd },
        key,
      )
      comments.set([])
      onMade?.(made)
    },
  }
}

/** What is typed is kept with its question, and the server files it as the answer to no other. */
export const AnswerBox = ({ id, question, onSent }: { id: string; question: string; onSent?(): unknown }) => (
  <MessageBox
    key={question}
    name={`answer ${id} ${question}`}
    label="Your answer"
    onSend={(answer) => send('POST', `${pathOf({ id })}/answer`, { ...answer, question }).then(onSent)}
  />
)

/** Puts a planner's task file in the form of its conversation. */
export function ReviewPlan({ id }: { id: string }) {
  const { data } = useQuery({
    queryKey: ['plan', id],
    async queryFn({ signal }) {
      const { result, dispatchId } = await get<ChildReceipt>(pathOf({ id }), signal)
      return {
        ...(await get<DispatchReceipt>(`/chat/dispatches/${dispatchId}`, signal)),
        tasks: result?.plan ?? '',
      }
    },
  })
  if (!data) return null
  const { conversationId, repository, baseRef, goalId, tasks } = data
  return (
    <Link
      to={`/c/${conversationId}/dispatch`}
      className="button primary"
      onClick={(event) =>
        putPlanInDraft(conversationId, id, { tasks, repository, baseRef, goalId: goalId ?? '' }) ||
        event.preventDefault()
      }
    >
      <ListChecks /> Review this plan
    </Link>
  )
}
