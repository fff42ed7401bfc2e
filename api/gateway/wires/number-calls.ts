import { randomUUID } from 'node:crypto'
import { parseJson } from '../../../shared/contracts/parse.ts'
import { isJson, objectsIn } from './json.ts'

interface Call {
  index: number
  id: unknown
  args: string
}

/**
 * Gives each tool call of one chat stream an index and an id of its own. Gemini has sent parallel calls under one
 * index, and a client then loses all but the first. The function gives an event's new data, if it had to change.
 */
export function numberCalls(): (event: unknown) => string | undefined {
  /** By the choice and the provider's index. */
  const open = new Map<string, Call>()
  const counts = new Map<unknown, number>()
  return (event) => {
    let isChanged = false
    for (const { index: choice, delta } of objectsIn(isJson(event) && event.choices)) {
      for (const piece of objectsIn(isJson(delta) && delta.tool_calls)) {
        const { name, arguments: given } = isJson(piece.function) ? piece.function : {}
        const args = typeof given === 'string' ? given : ''
        const key = `${choice} ${piece.index}`
        let call = open.get(key)
        // Some servers repeat the name, or the id, in every piece of one call.
        const isNext = name && call && (piece.id ? piece.id !== call.id : args && parseJson(call.args))
        if (!call || isNext) {
          call = { index: counts.get(choice) ?? 0, id: piece.id, args: '' }
          open.set(key, call)
          counts.set(choice, call.index + 1)
          isChanged ||= !piece.id
          piece.id ||= `call_${randomUUID().replaceAll('-', '')}`
        }
        call.args += args
        isChanged ||= piece.index !== call.index
        piece.index = call.index
      }
    }
    return isChanged ? JSON.stringify(event) : undefined
  }
}
