import { useState } from 'react'
import type { Goal } from '../../shared/contracts/goals.ts'
import { formatSetting, type PolicyPreview, reasoningEffort } from '../../shared/contracts/policy.ts'
import { splitList } from '../../shared/files/spelling.ts'
import { refresh, send } from '../client/request.ts'
import { Field, LongField } from '../ui/controls.tsx'
import { Dialog, STAY } from '../ui/dialog.tsx'
import { Notice } from '../ui/notices.tsx'

export const POLICY_LABELS = {
  spawning: 'Start harnesses',
  maxChildren: 'Children at once',
  allowedDomains: 'Allowed domains',
  allowedWriteScopes: 'Allowed write scopes',
  requireScopes: 'Require write scopes',
  childModel: 'Preferred model',
  reasoningEffort: 'Reasoning effort',
}

function readForm(form: FormData) {
  const text = (name: string) => String(form.get(name)).trim() || null
  const lines = (name: string) => (text(name) === null ? null : splitList(String(form.get(name))))
  return {
    spawning: form.has('spawning'),
    maxChildren: text('maxChildren') && Number(text('maxChildren')),
    allowedDomains: lines('allowedDomains'),
    allowedWriteScopes: lines('allowedWriteScopes'),
    requireScopes: form.has('requireScopes'),
    childModel: text('childModel'),
    reasoningEffort: text('reasoningEffort'),
  }
}

/** Previews, and then applies. Only the fields that were edited are sent, so another's change to the rest stays. */
export function PolicyDialog({ goal, onClose }: { goal: Goal; onClose(): void }) {
  const [preview, setPreview] = useState<PolicyPreview>()
  const [edited, setEdited] = useState<string[]>([])
  const { policy } = goal
  async function submit(form: FormData) {
    const change = Object.fromEntries(Object.entries(readForm(form)).filter(([key]) => edited.includes(key)))
    const path = `/goals/${goal.id}/policy`
    setPreview(preview ? undefined : await send<PolicyPreview>('POST', `${path}/preview`, change))
    if (!preview) return STAY
    await send('POST', path, { previewId: preview.previewId, change })
    return refresh('/goals')
  }
  const field = (name: keyof typeof POLICY_LABELS) => ({
    name,
    onChange() {
      setEdited([...edited, name])
      setPreview(undefined)
    },
  })
  return (
    <Dialog
      title="The goal's policy"
      action={preview ? 'Apply' : 'Preview'}
      onClose={onClose}
      onSubmit={submit}
    >
      <div className="row wrap">
        {(['spawning', 'requireScopes'] as const).map((name) => (
          <label key={name} className="row">
            <input type="checkbox" defaultChecked={policy[name]} {...field(name)} /> {POLICY_LABELS[name]}
          </label>
        ))}
      </div>
      <Field
        label={POLICY_LABELS.maxChildren}
        type="number"
        min={1}
        placeholder="No limit"
        defaultValue={policy.maxChildren ?? ''}
        {...field('maxChildren')}
      />
      {(['allowedDomains', 'allowedWriteScopes'] as const).map((name) => (
        <LongField
          key={name}
          label={POLICY_LABELS[name]}
          rows={2}
          placeholder="One on each line. Empty allows any."
          defaultValue={policy[name]?.join('\n')}
          {...field(name)}
        />
      ))}
      <Field
        label={POLICY_LABELS.childModel}
        placeholder="The profile's"
        defaultValue={policy.childModel ?? ''}
        {...field('childModel')}
      />
      <label className="field">
        {POLICY_LABELS.reasoningEffort}
        <select className="input" defaultValue={policy.reasoningEffort ?? ''} {...field('reasoningEffort')}>
          <option value="">The model's own</option>
          {reasoningEffort.options.map((effort) => (
            <option key={effort}>{effort}</option>
          ))}
        </select>
      </label>
      {preview && (
        <Notice tone={preview.shortfalls.length > 0 ? 'warn' : 'idle'}>
          {preview.changed.length === 0 && <p>Nothing would change.</p>}
          {preview.changed.map((key) => (
            <p key={key}>
              {POLICY_LABELS[key]} becomes {formatSetting(preview.policy[key])}.
            </p>
          ))}
          {preview.shortfalls.map(({ resource, message }) => (
            <p key={resource}>That many children cannot be supplied. {message}</p>
          ))}
        </Notice>
      )}
    </Dialog>
  )
}
