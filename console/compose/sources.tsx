import { useMutation } from '@tanstack/react-query'
import { Upload } from 'lucide-react'
import { type ReactNode, useRef, useState } from 'react'
import type { Goal } from '../../shared/contracts/goals.ts'
import { hasCode } from '../../shared/errors/errors.ts'
import { clip, oneLine } from '../../shared/text/text.ts'
import { useItems } from '../client/request.ts'
import { Button, Field } from '../ui/controls.tsx'
import { nameOfRepository } from '../ui/format.ts'
import { Problem } from '../ui/notices.tsx'
import type { Draft } from './draft.ts'
import { readUpload } from './read-upload.ts'

interface Props {
  draft: Draft
  edit(change: Partial<Draft>): void
}

/** `needsColumns`: the text of the draft is a table whose columns are not known. */
export function TaskSources({
  draft,
  edit,
  needsColumns,
  children,
}: Props & { needsColumns: boolean; children: ReactNode }) {
  const picker = useRef<HTMLInputElement>(null)
  const [fileColumns, setFileColumns] = useState('')
  const upload = useMutation({
    mutationFn: ({ file, columns }: { file: File; columns?: string }) => readUpload(file, columns),
    onSuccess(tasks, { file }) {
      if (!draft.tasks.trim() || confirm(`Replace the tasks in your draft with those of ${file.name}?`))
        edit({ tasks, columns: '' })
    },
  })
  const unmapped =
    upload.isError &&
    (hasCode(upload.error, 'columns_unknown') || upload.variables.columns) &&
    upload.variables.file
  return (
    <>
      <div className="row wrap">
        <label className="field receipt" htmlFor="tasks">
          Tasks
        </label>
        {children}
        <Button onClick={() => picker.current?.click()}>
          <Upload /> Upload a file
        </Button>
        <input
          ref={picker}
          type="file"
          hidden
          onChange={({ target }) => {
            const [file] = target.files ?? []
            if (file) upload.mutate({ file })
            target.value = ''
          }}
        />
      </div>
      <Problem error={upload.error} />
      {unmapped ? (
        <form className="stack tight" action={() => upload.mutate({ file: unmapped, columns: fileColumns })}>
          <Field {...COLUMNS} value={fileColumns} onChange={({ target }) => setFileColumns(target.value)} />
          <button type="submit" className="button">
            Read the file again
          </button>
        </form>
      ) : (
        (needsColumns || draft.columns) && (
          <Field
            {...COLUMNS}
            value={draft.columns}
            onChange={({ target }) => edit({ columns: target.value })}
          />
        )
      )}
    </>
  )
}

const COLUMNS = { label: 'Which column is which', placeholder: 'title=Resumen, id=Clave, status=Estado' }

export function BacklogFields({ draft, edit }: Props) {
  const field = (name: 'labels' | 'limit' | 'profile') => ({
    value: draft[name],
    onChange: (event: { target: { value: string } }) => edit({ [name]: event.target.value }),
  })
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
    </>
  )
}

export function GoalField({ draft, edit }: Props) {
  const goals = useItems<Goal>('/goals?limit=1000')
  function choose(goalId: string): void {
    const repository = draft.repository || goals.find(({ id }) => id === goalId)?.repository
    edit({ goalId, repository: repository ?? '' })
  }
  if (goals.length === 0 && !draft.goalId) return null
  return (
    <label className="field">
      {draft.source === 'backlog' ? 'Goal to propose next issues for' : 'Goal whose policy applies'}
      <select className="input" value={draft.goalId} onChange={({ target }) => choose(target.value)}>
        <option value="">None</option>
        {draft.goalId && !goals.some(({ id }) => id === draft.goalId) && (
          <option value={draft.goalId}>An archived goal</option>
        )}
        {goals.map(({ id, repository, objective, name }) => (
          <option key={id} value={id}>
            {nameOfRepository(repository)}: {clip(oneLine(name || objective), 60)}
          </option>
        ))}
      </select>
    </label>
  )
}
