import type { ToolPart } from '@opencode-ai/sdk/v2/client'
import type { HarnessEvent } from '../../../shared/contracts/events.ts'
import { clip } from '../../../shared/text.ts'
import type { ServerEvent } from './server.ts'

const TITLE_LENGTH = 500
const OUTPUT_LENGTH = 4000

/** Turns one conversation's OpenCode events into ours. */
export function translateEvents(emit: (event: HarnessEvent) => void): (event: ServerEvent) => void {
  const textParts = new Set<string>()
  /** What each running tool has printed so far. */
  const printed = new Map<string, string>()
  const finished = new Set<string>()

  function onTool({ id, callID: callId, tool, state }: ToolPart): void {
    if (state.status === 'pending' || finished.has(id)) return
    const { command, filePath, pattern } = state.input
    const title = clip(String(command ?? filePath ?? pattern ?? ''), TITLE_LENGTH)
    if (!printed.has(id)) {
      emit({ type: 'harness.tool', data: { callId, tool, status: 'running', title, output: null } })
    }

    const soFar = tool === 'bash' && typeof state.metadata?.output === 'string' ? state.metadata.output : ''
    const text = whatIsNew(printed.get(id) ?? '', soFar)
    printed.set(id, soFar)
    if (text) emit({ type: 'harness.terminal', data: { phase: 'harness', callId, text } })

    if (state.status === 'running') return
    printed.delete(id)
    finished.add(id)
    const output = clip(state.status === 'error' ? state.error : state.output, OUTPUT_LENGTH)
    emit({ type: 'harness.tool', data: { callId, tool, status: state.status, title, output } })
  }

  return (event) => {
    if (event.type === 'message.part.updated') {
      const { part } = event.properties
      if (part.type === 'text') textParts.add(part.id)
      if (part.type === 'tool') onTool(part)
    } else if (event.type === 'message.part.delta' && textParts.has(event.properties.partID)) {
      emit({ type: 'harness.text', data: { text: event.properties.delta } })
    } else if (event.type === 'todo.updated') {
      const steps = event.properties.todos.map(({ content, status }) => ({
        content: clip(content, TITLE_LENGTH),
        status,
      }))
      emit({ type: 'harness.plan', data: { steps: steps.slice(0, 100) } })
    } else if (event.type === 'session.status' && event.properties.status.type === 'retry') {
      emit({
        type: 'host.notice',
        data: { text: `OpenCode tries again after: ${clip(event.properties.status.message, TITLE_LENGTH)}` },
      })
    }
  }
}

/** OpenCode reports all output so far each time, and only its end once that is long. */
function whatIsNew(before: string, now: string): string {
  if (now.startsWith(before)) return now.slice(before.length)
  const lastSeen = before.slice(-200)
  const at = now.lastIndexOf(lastSeen)
  return at === -1 ? now : now.slice(at + lastSeen.length)
}
