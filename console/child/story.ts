import type { ChildFacts, HarnessEvent, StreamEvent } from '../../shared/contracts/events.ts'
import type { StopReason } from '../../shared/contracts/host-protocol.ts'
import type { ChildReceipt } from '../../shared/contracts/receipts.ts'

type DataOf<Type> = Extract<HarnessEvent, { type: Type }>['data']
export type ToolCall = DataOf<'harness.tool'>
export type PlanStep = DataOf<'harness.plan'>['steps'][number]

export type Entry = { id: number; at: string } & (
  | { kind: 'text'; text: string }
  | { kind: 'tool'; call: ToolCall; printed: string }
  | { kind: 'terminal'; phase: DataOf<'harness.terminal'>['phase']; text: string }
  | { kind: 'checkpoint'; digest: string }
  | { kind: 'message'; messageId: string; text: string; isTold: boolean }
  | { kind: 'note'; text: string }
)

/** A child as its events tell it. The receipt gives only its names and links. */
export interface Story {
  child: Pick<
    ChildReceipt,
    'id' | 'issue' | 'dispatchId' | 'taskId' | 'title' | 'parentId' | 'landing' | 'continues' | 'continuedBy'
  >
  /** Undefined until the first event has come. */
  facts?: ChildFacts
  plan?: PlanStep[]
  entries: Entry[]
  /** The event at which the running harness began. A tool from before it has been cut short. */
  runningSince?: number
  lastEventId: number
}

const STOP_REASONS: ReadonlyMap<string, string> = new Map(
  Object.entries({
    cancelled: 'It was cancelled',
    cost_ceiling: 'It met a cost ceiling',
    lanes_exhausted: 'Its lanes are out',
    host_lost: 'Its host was lost',
    no_host: 'No host could take it',
    task_cost_ceiling: 'It met its own cost ceiling',
    harness_looping: 'It only repeated one tool call',
    lane_failed: 'Its provider fails one of its requests, and serves others',
    finishing_first: 'The money that is left goes to other tasks first',
    host_retired: 'Its machine is being deleted',
    expired: "Its peer's lease ran out",
    given_back: 'Its lease was given back',
  } satisfies Record<StopReason, string>),
)

export function applyToStory(before: Story, events: StreamEvent[]): Story {
  const story = { ...before, entries: [...before.entries] }
  for (const event of events) {
    if (event.type === 'child.created') story.facts = event.data
    if (event.type === 'child.changed' && story.facts) story.facts = { ...story.facts, ...event.data }
    if (event.type === 'child.changed' && event.data.state) {
      story.runningSince = event.data.state === 'running' ? event.id : undefined
    }
    if (event.type === 'harness.plan') story.plan = event.data.steps
    tell(story, event)
  }
  return story
}

/** An entry that changes is replaced, so that the others are not drawn again. */
function tell({ entries, facts }: Story, event: StreamEvent): void {
  const base = { id: event.id, at: event.at }
  const last = entries.at(-1)
  const note = (text: string) =>
    (last?.kind === 'note' && last.text === text) || entries.push({ ...base, kind: 'note', text })
  const replace = (old: Entry, entry: Entry) => entries.splice(entries.lastIndexOf(old), 1, entry)
  const runningCall = (id: string | null) =>
    entries.findLast(
      (entry) => entry.kind === 'tool' && entry.call.callId === id && entry.call.status === 'running',
    )

  switch (event.type) {
    case 'harness.text':
      if (last?.kind === 'text') replace(last, { ...last, text: last.text + event.data.text })
      else entries.push({ ...base, kind: 'text', text: event.data.text })
      break
    case 'harness.tool': {
      const old = runningCall(event.data.callId)
      if (old?.kind === 'tool') replace(old, { ...old, call: event.data })
      else entries.push({ ...base, kind: 'tool', call: event.data, printed: '' })
      break
    }
    case 'harness.terminal': {
      const { phase, callId, text } = event.data
      const old = callId ? runningCall(callId) : entries.findLast(({ kind }) => kind !== 'checkpoint')
      if (old?.kind === 'tool' && callId) replace(old, { ...old, printed: old.printed + text })
      else if (old?.kind === 'terminal' && old.phase === phase) {
        replace(old, { ...old, text: old.text + text })
      } else entries.push({ ...base, kind: 'terminal', phase, text })
      break
    }
    case 'child.steered':
      entries.push({
        ...base,
        kind: 'message',
        messageId: event.data.id,
        text: event.data.content,
        isTold: false,
      })
      break
    case 'harness.told': {
      const old = entries.findLast((entry) => entry.kind === 'message' && entry.messageId === event.data.id)
      if (old?.kind === 'message') replace(old, { ...old, isTold: true })
      break
    }
    case 'child.changed': {
      const { checkpoint, state } = event.data
      // Each checkpoint replaces the one before, so a run of them is shown as its last.
      if (checkpoint && last?.kind === 'checkpoint') entries.pop()
      if (checkpoint) entries.push({ ...base, kind: 'checkpoint', digest: checkpoint.digest })
      if (state === 'running') {
        note(`Attempt ${facts?.attempt} is running`)
      }
      break
    }
    case 'attempt.judged':
      note(
        `Attempt ${event.data.attempt} was ${event.data.error ? `not accepted: ${event.data.error.code.replaceAll('_', ' ')}` : 'accepted'}`,
      )
      break
    case 'lease.changed':
      if (event.data.state === 'released' && event.data.stopReason) {
        note(STOP_REASONS.get(event.data.stopReason) ?? event.data.stopReason)
      }
      break
    case 'host.notice':
      note(event.data.text)
  }
}
