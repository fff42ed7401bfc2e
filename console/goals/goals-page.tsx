import { useMutation } from '@tanstack/react-query'
import { Archive, Pencil, Plus, Send, SlidersHorizontal } from 'lucide-react'
import { useState } from 'react'
import { useLocation } from 'wouter'
import type { Goal, Proposal } from '../../shared/contracts/goals.ts'
import type { Page as PageOf } from '../../shared/contracts/http.ts'
import { formatSetting, OPEN_POLICY, policy } from '../../shared/contracts/policy.ts'
import { newId, refresh, send, useGet, useItems } from '../client/request.ts'
import { putGoalInDraft } from '../compose/draft.ts'
import { Page } from '../shell/shell.tsx'
import { Button, Field, LongField, Tabs } from '../ui/controls.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { nameOfRepository } from '../ui/format.ts'
import { Empty, Loaded, Problem } from '../ui/notices.tsx'
import { POLICY_LABELS, PolicyDialog } from './policy-dialog.tsx'
import { ProposalCard } from './proposal-card.tsx'

export function GoalsPage() {
  const [isArchived, showArchived] = useState(false)
  const goals = useGet<PageOf<Goal>>(`/goals?limit=1000&archived=${isArchived}`)
  const proposals = useItems<Proposal>('/proposals?limit=1000', 2000)
  const [edited, setEdited] = useState<Goal | 'new'>()
  const add = (
    <Button kind="primary" onClick={() => setEdited('new')}>
      <Plus /> New goal
    </Button>
  )
  return (
    <Page
      title="Goals"
      actions={
        <>
          <Tabs options={{ Open: false, Archived: true }} chosen={isArchived} onChoose={showArchived} />
          {add}
        </>
      }
      isNarrow
    >
      <Loaded query={goals}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty title={isArchived ? 'No goal is archived' : 'No goals yet'}>
              A goal is an objective for one repository. When a backlog that names it drains, the model
              proposes next issues here.
            </Empty>
          ) : (
            items.map((goal) => (
              <GoalSection
                key={goal.id}
                goal={goal}
                proposals={proposals.filter(({ goalId }) => goalId === goal.id)}
                onEdit={() => setEdited(goal)}
              />
            ))
          )
        }
      </Loaded>
      {edited && (
        <GoalDialog goal={edited === 'new' ? undefined : edited} onClose={() => setEdited(undefined)} />
      )}
    </Page>
  )
}

function GoalSection({ goal, proposals, onEdit }: { goal: Goal; proposals: Proposal[]; onEdit(): void }) {
  const [, navigate] = useLocation()
  const [isEditingPolicy, setEditingPolicy] = useState(false)
  const settings = policy.keyof().options.filter((key) => goal.policy[key] !== OPEN_POLICY[key])
  const archiving = useMutation({
    mutationFn: () => send('PATCH', `/goals/${goal.id}`, { isArchived: !goal.isArchived }),
    onSuccess: () => refresh('/goals'),
  })
  function dispatchBacklog(): void {
    putGoalInDraft(goal)
    navigate('/new')
  }
  return (
    <section className="stack" aria-label={`Goal for ${goal.repository}`}>
      <div className="row wrap">
        <h2 className="receipt cut">{goal.name || nameOfRepository(goal.repository)}</h2>
        <Button onClick={onEdit}>
          <Pencil /> Edit the goal
        </Button>
        <Button onClick={() => setEditingPolicy(true)}>
          <SlidersHorizontal /> Policy
        </Button>
        <Button onClick={() => archiving.mutate()}>
          <Archive /> {goal.isArchived ? 'Bring back' : 'Archive'}
        </Button>
        <Button onClick={dispatchBacklog}>
          <Send /> Work its backlog
        </Button>
      </div>
      <Problem error={archiving.error} />
      <p className="muted small">{goal.repository}</p>
      <p className="typed">{goal.objective}</p>
      {settings.length > 0 && (
        <p className="muted small">
          {settings.map((key) => `${POLICY_LABELS[key]}: ${formatSetting(goal.policy[key])}`).join(' · ')}
        </p>
      )}
      {isEditingPolicy && <PolicyDialog goal={goal} onClose={() => setEditingPolicy(false)} />}
      {proposals.length === 0 && <p className="muted small">No issue has been proposed for it yet.</p>}
      {proposals.map((proposal) => (
        <ProposalCard key={proposal.id} proposal={proposal} />
      ))}
    </section>
  )
}

function GoalDialog({ goal, onClose }: { goal: Goal | undefined; onClose(): void }) {
  const [id] = useState(newId)
  async function save(form: FormData): Promise<void> {
    const fields = Object.fromEntries(form)
    await (goal ? send('PATCH', `/goals/${goal.id}`, fields) : send('POST', '/goals', { id, ...fields }))
    await refresh('/goals')
  }
  return (
    <Dialog title={goal ? 'Edit the goal' : 'New goal'} action="Save" onClose={onClose} onSubmit={save}>
      {!goal && <Field label="Repository" name="repository" placeholder="Its URL on the forge" required />}
      <Field label="Name" name="name" placeholder="Its repository's" defaultValue={goal?.name} />
      <LongField label="Objective" name="objective" rows={6} defaultValue={goal?.objective} required />
    </Dialog>
  )
}
