import { z } from 'zod'
import { toPlan } from '../contract/harness.ts'
import type { Stage } from '../resident/adapter.ts'
import { followOutput } from './follow-output.ts'

export const PREFIX = 'mcp__oxfleet__'

const some = z.string().optional().catch(undefined)
const input = z.object({
  command: some,
  file_path: some,
  pattern: some,
  subject: some,
  taskId: some,
  status: some,
})
const texts = z
  .array(z.object({ text: some }))
  .transform((parts) => parts.map(({ text }) => text ?? '').join('\n'))
const block = z.discriminatedUnion('type', [
  z.object({ type: z.literal('tool_use'), id: z.string(), name: z.string(), input: input.catch({}) }),
  z.object({
    ...{ type: z.literal('tool_result'), tool_use_id: z.string(), is_error: z.boolean().optional() },
    content: z.union([z.string(), texts]).catch(''),
  }),
])
const step = z.object({
  message: z.object({ content: z.array(block.optional().catch(undefined)) }),
  tool_use_result: z
    .object({ task: z.object({ id: z.string() }) })
    .optional()
    .catch(undefined),
})
const task = z.object({ id: z.string(), subject: z.string(), status: z.string() })

/** Turns Claude Code's events into ours. */
export class Translator {
  readonly #stage: Stage
  readonly #inputs = new Map<string, { name: string } & z.infer<typeof input>>()
  readonly #plan = new Map<string, { content: string; status: string }>()
  #followed: { id: string; stop: AbortController } | undefined

  constructor(stage: Stage) {
    this.#stage = stage
    const saved = Object.entries(stage.earlier?.files ?? {}).filter(([name]) => name.startsWith('tasks/'))
    const tasks = saved.flatMap(([, [value]]) => task.safeParse(value).data ?? [])
    for (const { id, subject, status } of tasks.sort((a, b) => Number(a.id) - Number(b.id)))
      this.#plan.set(id, { content: subject, status })
  }

  see(line: unknown): void {
    const { calls } = this.#stage
    const { message, tool_use_result: result } = step.safeParse(line).data ?? {}
    for (const part of message?.content ?? []) {
      if (part?.type === 'tool_use') {
        const { command, file_path, pattern, subject } = part.input
        this.#inputs.set(part.id, { ...part.input, name: part.name })
        calls.begin(
          part.id,
          part.name.replace(PREFIX, 'oxfleet_').toLowerCase(),
          command ?? file_path ?? pattern ?? subject ?? '',
        )
      } else if (part) this.#end(part, result?.task.id)
    }
    this.#follow(calls.commands[0])
  }

  #end(result: Extract<z.infer<typeof block>, { type: 'tool_result' }>, newTaskId: string | undefined): void {
    const { tool_use_id: id, content, is_error: isError = false } = result
    const { calls, emit } = this.#stage
    const { name, subject, status, taskId = newTaskId } = this.#inputs.get(id) ?? {}
    this.#inputs.delete(id)
    // To Claude Code, a command that exits with anything but 0 is an error.
    const [head, code] =
      (name === 'Bash' && (isError ? /^Exit code (\d+)\n?/.exec(content) : ['', '0'])) || []
    if (head === undefined) calls.end(id, { output: content, isError })
    else calls.end(id, { output: content.slice(head.length), isError: false, exitCode: Number(code) })

    if (isError || !taskId || !name?.startsWith('Task')) return
    const old = this.#plan.get(taskId)
    if (status === 'deleted') this.#plan.delete(taskId)
    else
      this.#plan.set(taskId, {
        content: subject ?? old?.content ?? '',
        status: status ?? old?.status ?? 'pending',
      })
    emit(toPlan([...this.#plan.values()]))
  }

  #follow(id: string | undefined): void {
    if (id === this.#followed?.id) return
    this.#followed?.stop.abort()
    this.#followed = id === undefined ? undefined : { id, stop: new AbortController() }
    if (!this.#followed) return
    const [{ slot, calls, signal }, { id: callId, stop }] = [this.#stage, this.#followed]
    void followOutput(
      slot.computer,
      (text) => calls.print(callId, text),
      AbortSignal.any([stop.signal, signal]),
    )
  }
}
