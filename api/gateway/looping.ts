import type { ModelRequest } from './wires/wire.ts'

/** Whether a conversation ends with the same tool calls, and the same results, `times` in a row. A user's message ends a run. */
export function isLooping({ wire, turns }: ModelRequest, times: number): boolean {
  let [last, step, seen, isInCalls] = ['', '', 0, false]
  for (const turn of turns.toReversed()) {
    for (const { kind, text } of wire.listActs(turn).reverse()) {
      if (isInCalls && kind !== 'call') {
        if (seen > 0 && step !== last) return false
        if (++seen >= times) return true
        ;[last, step] = [step, '']
      }
      if (kind === 'user') return false
      isInCalls = kind === 'call'
      step += text
    }
  }
  return false
}
