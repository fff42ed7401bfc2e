import { z } from 'zod'
import { toPlan } from '../contract/harness.ts'
import type { Stage } from '../resident/adapter.ts'

const id = z.string()
const threadItem = z.discriminatedUnion('type', [
  z.object({ type: z.literal('userMessage'), clientId: id }),
  z.object({
    ...{ type: z.literal('commandExecution'), id, command: z.string() },
    ...{ aggregatedOutput: z.string().nullish(), exitCode: z.int().nullish() },
  }),
  z.object({
    ...{ type: z.literal('fileChange'), id, status: z.string() },
    changes: z.array(z.object({ path: z.string(), diff: z.string() })),
  }),
  z.object({ type: z.literal('imageView'), id, path: z.string() }),
])

/** Those that say something which the host has not seen for itself. */
export const event = z.discriminatedUnion('method', [
  z.object({ method: z.literal(['item/started', 'item/completed']), params: z.object({ item: threadItem }) }),
  z.object({
    method: z.literal('item/commandExecution/outputDelta'),
    params: z.object({ itemId: id, delta: z.string() }),
  }),
  z.object({
    method: z.literal('turn/plan/updated'),
    params: z.object({ plan: z.array(z.object({ step: z.string(), status: z.string() })) }),
  }),
])

/** Turns one of Codex's events into ours. */
export function translate({ method, params }: z.infer<typeof event>, stage: Stage): void {
  if (method === 'item/commandExecution/outputDelta') stage.calls.print(params.itemId, params.delta)
  else if (method !== 'turn/plan/updated') seeItem(params.item, method === 'item/completed', stage)
  else {
    const steps = params.plan.map(({ step, status }) => ({
      content: step,
      status: status === 'inProgress' ? 'in_progress' : status,
    }))
    stage.emit(toPlan(steps))
  }
}

function seeItem(item: z.infer<typeof threadItem>, isOver: boolean, { calls, onTaken }: Stage): void {
  if (item.type === 'userMessage') onTaken(item.clientId)
  else if (item.type === 'commandExecution') {
    const { aggregatedOutput: output, exitCode } = item
    if (isOver)
      calls.end(item.id, { output: output ?? '', isError: exitCode == null, exitCode: exitCode ?? undefined })
    else calls.begin(item.id, 'bash', unwrap(item.command))
  } else if (item.type === 'fileChange') {
    const output = item.changes.map(({ diff }) => diff).join('\n')
    if (isOver) calls.end(item.id, { output, isError: item.status !== 'completed' })
    else calls.begin(item.id, 'apply_patch', item.changes.map(({ path }) => path).join(', '))
  } else if (item.type === 'imageView') {
    if (isOver) calls.end(item.id, { output: '', isError: false })
    else calls.begin(item.id, 'read', item.path)
  }
}

/** Codex shows a command as the quoted argument of its shell. */
function unwrap(line: string): string {
  const [, quoted] = /^\S+ -l?c (.*)$/s.exec(line) ?? []
  const unquote = (_: string, single?: string, double?: string, escaped?: string) =>
    single ?? double?.replace(/\\([$`"\\])/g, '$1') ?? escaped ?? ''
  return quoted?.replace(/'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs, unquote) ?? line
}
