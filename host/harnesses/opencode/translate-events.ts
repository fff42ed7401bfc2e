import type { ToolPart } from '@opencode-ai/sdk/v2/client'
import type { HarnessEvent } from '../../../shared/contracts/events.ts'
import { Bell } from '../../../shared/runtime/timing.ts'
import { clip } from '../../../shared/text/text.ts'
import { OUTPUT_LENGTH, TITLE_LENGTH } from '../../tools/toolbox.ts'
import { toPlan } from '../contract/harness.ts'
import type { ServerEvent } from './server.ts'

const CATCH_UP_MS = 500
/** The others run in the host, which reports them itself. `invalid` stands for a call that could not be read. */
const OWN_TOOLS = ['todowrite', 'invalid']

/** Turns one conversation's OpenCode events into ours. */
export class Translator {
  readonly #emit: (event: HarnessEvent) => void
  readonly #textParts = new Set<string>()
  readonly #statuses = new Map<string, ToolPart['state']['status']>()
  readonly #newCall = new Bell()

  constructor(emit: (event: HarnessEvent) => void) {
    this.#emit = emit
  }

  see(event: ServerEvent): void {
    if (event.type === 'message.part.updated') {
      const { part } = event.properties
      if (part.type === 'text') this.#textParts.add(part.id)
      if (part.type === 'tool') this.#seeTool(part)
    } else if (event.type === 'message.part.delta' && this.#textParts.has(event.properties.partID)) {
      this.#emit({ type: 'harness.text', data: { text: event.properties.delta } })
    } else if (event.type === 'todo.updated') {
      this.#emit(toPlan(event.properties.todos))
    } else if (event.type === 'session.status' && event.properties.status.type === 'retry') {
      const text = `OpenCode tries again after: ${clip(event.properties.status.message, TITLE_LENGTH)}`
      this.#emit({ type: 'host.notice', data: { text } })
    }
  }

  /** A tool call can reach the host before the events with the words that led to it. */
  async catchUpWith(callId: string): Promise<void> {
    const deadline = performance.now() + CATCH_UP_MS
    while (!this.#statuses.has(callId) && performance.now() < deadline)
      await this.#newCall.wait(deadline - performance.now())
  }

  #seeTool({ callID: callId, tool, state }: ToolPart): void {
    const before = this.#statuses.get(callId)
    this.#statuses.set(callId, state.status)
    this.#newCall.ring()
    if (!OWN_TOOLS.includes(tool) || state.status === 'pending' || state.status === before) return
    const output =
      state.status === 'running'
        ? null
        : clip(state.status === 'error' ? state.error : state.output, OUTPUT_LENGTH)
    this.#emit({ type: 'harness.tool', data: { callId, tool, status: state.status, title: '', output } })
  }
}
