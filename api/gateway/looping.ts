import { z } from 'zod'

const turn = z.object({
  role: z.string(),
  content: z.unknown().optional(),
  tool_calls: z
    .array(z.object({ function: z.object({ name: z.string(), arguments: z.unknown() }) }))
    .nullish(),
})

/** Whether a conversation ends with the same tool calls, and the same results, `times` in a row. A user's message ends a run. */
export function isLooping(messages: readonly unknown[], times: number): boolean {
  let [last, seen, results] = ['', 0, '']
  for (let index = messages.length - 1; index >= 0 && seen < times; index--) {
    const { role, content, tool_calls: calls } = turn.safeParse(messages[index]).data ?? {}
    if (role === 'tool') {
      results += JSON.stringify(content)
      continue
    }
    const step = JSON.stringify(calls) + results
    if (!calls?.length || (seen > 0 && step !== last)) break
    ;[last, seen, results] = [step, seen + 1, '']
  }
  return seen >= times
}
