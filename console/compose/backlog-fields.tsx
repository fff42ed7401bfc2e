import { Link } from 'wouter'
import type { Goal } from '../../shared/contracts/goals.ts'
import type { Page } from '../../shared/contracts/http.ts'
import { clip, oneLine } from '../../shared/text/text.ts'
import { useGet } from '../client/queries.ts'
import { nameOfRepository } from '../ui/format.ts'
import type { Draft } from './draft.ts'

export function BacklogFields({ draft, edit }: { draft: Draft; edit(change: Partial<Draft>): void }) {
  const goals = useGet<Page<Goal>>('/goals?limit=1000').data?.items ?? []
  const field = (name: 'labels' | 'limit' | 'profile') => ({
    className: 'input',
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
      <label className="field">
        Labels that an issue must carry, with commas between
        <input {...field('labels')} placeholder="oxfleet" />
      </label>
      <div className="pair">
        <label className="field">
          At most this many issues
          <input {...field('limit')} type="number" min={1} placeholder="All" />
        </label>
        <label className="field">
          Profile
          <input {...field('profile')} placeholder="chosen for each issue" />
        </label>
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
          There are no{' '}
          <Link className="link" to="/goals">
            goals
          </Link>{' '}
          yet.
        </p>
      )}
    </>
  )
}
