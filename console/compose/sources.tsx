import { useMutation } from '@tanstack/react-query'
import { Sparkles, Upload } from 'lucide-react'
import { useRef } from 'react'
import { useLocation } from 'wouter'
import type { Goal } from '../../shared/contracts/goals.ts'
import { clip, oneLine } from '../../shared/text/text.ts'
import { send, useItems } from '../client/request.ts'
import { Button, Field, InsideLink } from '../ui/controls.tsx'
import { nameOfRepository } from '../ui/format.ts'
import { Problem } from '../ui/notices.tsx'
import type { Draft } from './draft.ts'
import { PLAN_REQUEST } from './plan.ts'
import { readUpload } from './read-upload.ts'

export function TaskSources({
  conversationId,
  onTasks,
}: {
  conversationId: string | undefined
  onTasks(text: string): void
}) {
  const [, navigate] = useLocation()
  const picker = useRef<HTMLInputElement>(null)
  const upload = useMutation({ mutationFn: readUpload, onSuccess: onTasks })
  const askForPlan = useMutation({
    mutationFn: () =>
      send('POST', `/chat/conversations/${conversationId}/messages`, { content: PLAN_REQUEST }),
    onSuccess: () => navigate(`/c/${conversationId}`),
  })
  return (
    <>
      <div className="row wrap">
        <label className="field receipt" htmlFor="tasks">
          Tasks
        </label>
        {conversationId && (
          <Button disabled={askForPlan.isPending} onClick={() => askForPlan.mutate()}>
            <Sparkles /> Draft a plan
          </Button>
        )}
        <Button onClick={() => picker.current?.click()}>
          <Upload /> Upload a file
        </Button>
        <input
          ref={picker}
          type="file"
          hidden
          onChange={({ target }) => {
            const [file] = target.files ?? []
            if (file) upload.mutate(file)
            target.value = ''
          }}
        />
      </div>
      <Problem error={upload.error ?? askForPlan.error} />
    </>
  )
}

export function BacklogFields({ draft, edit }: { draft: Draft; edit(change: Partial<Draft>): void }) {
  const goals = useItems<Goal>('/goals?limit=1000')
  const field = (name: 'labels' | 'limit' | 'profile') => ({
    value: draft[name],
    onChange: (event: { target: { value: string } }) => edit({ [name]: event.target.value }),
  })
  function chooseGoal(goalId: string): void {
    const repository = draft.repository || goals.find(({ id }) => id === goalId)?.repository
    edit({ goalId, repository: repository ?? '' })
  }
  return (
    <>
      <p className="muted">
        Open issues are claimed as there is room, and each ends as a pull request. The repository must be on a
        configured forge.
      </p>
      <Field
        label="Labels that an issue must carry, with commas between"
        {...field('labels')}
        placeholder="oxfleet"
      />
      <div className="pair">
        <Field label="At most this many issues" {...field('limit')} type="number" min={1} placeholder="All" />
        <Field label="Profile" {...field('profile')} placeholder="chosen for each issue" />
      </div>
      <label className="field">
        Goal to propose next issues for
        <select className="input" value={draft.goalId} onChange={({ target }) => chooseGoal(target.value)}>
          <option value="">None</option>
          {goals.map(({ id, repository, objective }) => (
            <option key={id} value={id}>
              {nameOfRepository(repository)}: {clip(oneLine(objective), 60)}
            </option>
          ))}
        </select>
      </label>
      {goals.length === 0 && (
        <p className="muted small">
          There are no <InsideLink to="/goals">goals</InsideLink> yet.
        </p>
      )}
    </>
  )
}
