import { z } from 'zod'
import { parse } from '../../shared/contracts/parse.ts'
import type { Slot } from '../workspace/slot.ts'

/** What a tool works with. One lease's tools run one at a time. */
export interface Bench {
  slot: Slot
  /** The variables that only the harness's commands get. */
  secrets: Record<string, string>
  commandMs: number
  seesPictures: boolean
  /** The folders whose own instructions the model has been given. */
  briefed: Set<string>
  /** Calls a tool of the fleet's MCP server, and gives its answer. */
  callFleet(name: string, input: unknown, signal: AbortSignal): Promise<string>
}

export interface Call {
  signal: AbortSignal
  /** A command's output, as it comes. */
  onText(text: string): void
}

export interface Result {
  output: string
  exitCode?: number | undefined
  picture?: { mime: string; bytes: Buffer }
}

export interface Tool {
  description: string
  /** JSON Schema. */
  parameters: object
  /** What it throws is told to the model. */
  run(input: unknown, bench: Bench, call: Call): Promise<Result>
}

/** The most text that a tool gives a model at once, in characters. */
export const MAX_OUTPUT = 48_000

export function parametersOf(schema: z.ZodType): object {
  const { $schema, ...parameters } = z.toJSONSchema(schema, { io: 'input' })
  return parameters
}

export function defineTool<Input>(
  description: string,
  schema: z.ZodType<Input>,
  run: (input: Input, bench: Bench, call: Call) => Promise<Result | string>,
): Tool {
  return {
    description,
    parameters: parametersOf(schema),
    async run(input, bench, call) {
      // Some models send null for what they mean to leave out.
      const given = Object.entries(input ?? {}).filter(([, value]) => value !== null)
      const result = await run(parse(schema, Object.fromEntries(given), 'invalid_arguments'), bench, call)
      return typeof result === 'string' ? { output: result } : result
    },
  }
}
