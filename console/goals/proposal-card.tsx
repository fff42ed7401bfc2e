import { useMutation } from '@tanstack/react-query'
import { Check, Pencil, X } from 'lucide-react'
import { useState } from 'react'
import type { Proposal } from '../../shared/contracts/goals.ts'
import { refresh, send } from '../client/request.ts'
import { splitLabels } from '../compose/draft.ts'
import { Button, Field, LongField } from '../ui/controls.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { OutsideLink } from '../ui/markdown.tsx'
import { Problem, Scroller } from '../ui/notices.tsx'
import { Badge } from '../ui/state.tsx'

const TONES = { proposed: 'warn', approved: 'active', created: 'good', rejected: 'idle' } as const

export function ProposalCard({ proposal }: { proposal: Proposal }) {
  const { id, state, title, body, labels, issue, error } = proposal
  const path = `/proposals/${id}`
  const [isEditing, setEditing] = useState(false)
  const decide = useMutation({
    // What is approved is what is on the page, whatever has been edited elsewhere since.
    mutationFn: (word: 'approve' | 'reject') =>
      send('POST', `${path}/${word}`, word === 'approve' ? { title, body, labels } : {}),
    onSettled: () => refresh('/proposals'),
  })
  async function save(form: FormData): Promise<void> {
    await send('PATCH', path, {
      ...Object.fromEntries(form),
      labels: splitLabels(String(form.get('labels'))),
    })
    await refresh('/proposals')
  }
  return (
    <article className="card stack tight" aria-label={title}>
      <div className="row">
        <strong className="grow typed">{title}</strong>
        {issue && <OutsideLink href={issue.url}>#{issue.number}</OutsideLink>}
        <Badge tone={TONES[state]}>{state}</Badge>
      </div>
      {state === 'proposed' && (
        <>
          {/* Not as Markdown, which could hide text from the one who approves it. */}
          <Scroller label="Body" className="prompt typed">
            {body}
          </Scroller>
          <div className="row wrap">
            <span className="grow muted small">
              {labels.length > 0 ? `Labels: ${labels.join(', ')}` : 'No labels'}
            </span>
            <Button onClick={() => setEditing(true)}>
              <Pencil /> Edit
            </Button>
            <Button disabled={decide.isPending} onClick={() => decide.mutate('reject')}>
              <X /> Reject
            </Button>
            <Button kind="primary" disabled={decide.isPending} onClick={() => decide.mutate('approve')}>
              <Check /> Make the issue
            </Button>
          </div>
        </>
      )}
      <Problem error={decide.error ?? error} />
      {isEditing && (
        <Dialog title="Edit the proposal" action="Save" onClose={() => setEditing(false)} onSubmit={save}>
          <Field label="Title" name="title" defaultValue={title} required />
          <LongField label="Text" name="body" rows={10} defaultValue={body} />
          <Field label="Labels, with commas between" name="labels" defaultValue={labels.join(', ')} />
        </Dialog>
      )}
    </article>
  )
}
