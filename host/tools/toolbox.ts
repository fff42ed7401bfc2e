import { request } from 'undici'
import { z } from 'zod'
import { HARNESS_TOOLS } from '../../shared/contracts/delegation.ts'
import type { HarnessEvent } from '../../shared/contracts/events.ts'
import type { Assignment } from '../../shared/contracts/host-protocol.ts'
import { messageOf } from '../../shared/errors/errors.ts'
import { clip } from '../../shared/text/text.ts'
import type { Slot } from '../workspace/slot.ts'
import { applyPatch } from './apply-patch.ts'
import { bash } from './bash.ts'
import { edit, write } from './edit.ts'
import { read } from './read.ts'
import { glob, grep } from './search.ts'
import type { Bench, Result } from './tool.ts'
import { parametersOf, type Tool } from './tool.ts'

const ofFleet = (name: string, { description, input }: { description: string; input: z.ZodType }): Tool => ({
  description,
  parameters: parametersOf(input),
  run: async (given, { callFleet }, { signal }) => ({ output: await callFleet(name, given, signal) }),
})

/** The names and arguments are those that models know from OpenCode, and that stored conversations hold. */
export const TOOLS: Record<string, Tool> = {
  ...{ bash, read, glob, grep, edit, write, apply_patch: applyPatch },
  ...Object.fromEntries(
    Object.entries(HARNESS_TOOLS).map(([name, tool]) => [`oxfleet_${name}`, ofFleet(name, tool)]),
  ),
}

export const TITLE_LENGTH = 500
export const OUTPUT_LENGTH = 4000

const subject = z
  .object({ command: z.string(), filePath: z.string(), pattern: z.string(), patchText: z.string() })
  .partial()
const mcpAnswer = z.object({
  result: z.object({ isError: z.boolean().optional(), content: z.array(z.object({ text: z.string() })) }),
})

function titleOf(input: unknown): string {
  const { command, filePath, pattern, patchText } = subject.safeParse(input).data ?? {}
  const patched = patchText?.match(/(?<=^\*\*\* \w+ File: ).*/gm)?.join(', ')
  return clip(command ?? filePath ?? pattern ?? patched ?? '', TITLE_LENGTH)
}

export interface ToolContext {
  assignment: Assignment
  slot: Slot
  mcpUrl: string
  emit(event: HarnessEvent): void
}

/** Runs a model's tool calls in its lease's computer, and reports each as events. */
export class Toolbox {
  readonly #context: ToolContext
  readonly #bench: Bench

  constructor(context: ToolContext) {
    const { slot, assignment } = context
    this.#context = context
    this.#bench = {
      slot,
      secrets: assignment.secrets.harness,
      commandMs: assignment.timeouts.commandMs,
      seesPictures: assignment.model.images,
      briefed: new Set(),
      callFleet: (name, input, signal) => this.#callFleet(name, input, signal),
    }
  }

  /** It never throws: a failure is for the model to read. */
  async run(
    tool: string,
    callId: string,
    input: unknown,
    signal: AbortSignal,
  ): Promise<Result & { isError: boolean }> {
    const { emit } = this.#context
    const call = { callId, tool, title: titleOf(input) }
    const onText = (text: string) =>
      emit({ type: 'harness.terminal', data: { phase: 'harness', callId, text } })
    emit({ type: 'harness.tool', data: { ...call, status: 'running', output: null } })
    const running =
      TOOLS[tool]?.run(input, this.#bench, { signal, onText }) ??
      Promise.reject(new Error(`There is no tool "${tool}".`))
    const result: Result & { isError: boolean } = await running.then(
      (result) => ({ ...result, isError: false }),
      (error) => ({ output: clip(messageOf(error), OUTPUT_LENGTH), isError: true }),
    )
    const { isError, output, exitCode } = result
    // Secrets go before the cut, which could leave half of one.
    const shown = clip(this.#context.slot.redactor.hide(output), OUTPUT_LENGTH)
    emit({
      type: 'harness.tool',
      data: { ...call, status: isError ? 'error' : 'completed', output: shown, exitCode },
    })
    return result
  }

  async #callFleet(name: string, input: unknown, signal: AbortSignal): Promise<string> {
    const { mcpUrl, assignment } = this.#context
    const { body } = await request(mcpUrl, {
      method: 'POST',
      headers: { authorization: `Bearer ${assignment.gatewayKey}` },
      body: JSON.stringify({
        jsonrpc: '2.0',
        id: 1,
        method: 'tools/call',
        params: { name, arguments: input },
      }),
      headersTimeout: 0,
      signal,
    })
    const answer = await body.json()
    const result = mcpAnswer.safeParse(answer).data?.result
    const text = result?.content.map((part) => part.text).join('\n') ?? JSON.stringify(answer)
    if (!result || result.isError) throw new Error(text)
    return text
  }
}
