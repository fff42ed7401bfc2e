import { clip, tail } from '../../../shared/text/text.ts'
import { OUTPUT_LENGTH, TITLE_LENGTH, type ToolContext } from '../../tools/toolbox.ts'

/** A command's first and last output are found again in its result by this much of them. */
const EDGE = 200

interface Call {
  tool: string
  title: string
  hide(piece: string, isLast?: boolean): string
  /** The edges of what it has printed so far. */
  first: string
  last: string
}

/** Reports the tool calls that a harness runs itself. Every harness's commands go by the name `bash`. */
export class ToolCalls {
  readonly #context: ToolContext
  readonly #open = new Map<string, Call>()

  constructor(context: ToolContext) {
    this.#context = context
  }

  /** The ids of the commands that are running, oldest first. */
  get commands(): string[] {
    return [...this.#open].flatMap(([id, { tool }]) => (tool === 'bash' ? id : []))
  }

  begin(callId: string, tool: string, subject: string): void {
    const { emit, slot } = this.#context
    const title = clip(slot.redactor.hide(subject), TITLE_LENGTH)
    this.#open.set(callId, { tool, title, hide: slot.redactor.stream(), first: '', last: '' })
    emit({ type: 'harness.tool', data: { callId, tool, title, status: 'running', output: null } })
  }

  print(callId: string, raw: string, isLast = false): void {
    const call = this.#open.get(callId)
    if (!call) return
    call.first = (call.first + raw).slice(0, EDGE)
    call.last = tail(call.last + raw, EDGE)
    const text = call.hide(raw, isLast)
    if (text) this.#context.emit({ type: 'harness.terminal', data: { phase: 'harness', callId, text } })
  }

  end(callId: string, result: { output: string; isError: boolean; exitCode?: number | undefined }): void {
    const call = this.#open.get(callId)
    if (!call) return
    const { emit, slot } = this.#context
    const { tool, title } = call
    const { output, isError, exitCode } = result
    if (tool === 'bash') this.print(callId, isError ? '' : findUnseen(output, call), true)
    this.#open.delete(callId)
    const shown = clip(slot.redactor.hide(output), OUTPUT_LENGTH)
    emit({
      type: 'harness.tool',
      data: { callId, tool, title, status: isError ? 'error' : 'completed', output: shown, exitCode },
    })
  }

  /** For those whose program has ended. */
  cutOff(): void {
    for (const id of [...this.#open.keys()]) this.end(id, { output: 'It was cut off.', isError: true })
  }
}

/** Neither harness passes on all of a command's output as it comes. */
function findUnseen(whole: string, { first, last }: Call): string {
  if (!last.trim()) return whole && `${whole.trimEnd()}\n`
  const end = whole.lastIndexOf(last.trimEnd())
  const after = end < 0 ? '' : whole.slice(end + last.length)
  const before = whole.slice(0, Math.max(0, whole.indexOf(first.trim())))
  return before.trim() ? `${after}\n[Before all this, it printed:]\n${before}` : after
}
