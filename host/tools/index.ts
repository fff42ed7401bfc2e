import type { z } from 'zod'
import { HARNESS_TOOLS } from '../../shared/contracts/delegation.ts'
import { applyPatch } from './apply-patch.ts'
import { bash } from './bash.ts'
import { edit, write } from './edit.ts'
import { read } from './read.ts'
import { glob, grep } from './search.ts'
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
