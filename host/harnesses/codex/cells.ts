import { z } from 'zod'
import { parseJson } from '../../../shared/contracts/parse.ts'

const YIELDED = /Script running with cell ID (\w+)/

const request = z.object({
  input: z.array(
    z.object({
      call_id: z.string().optional(),
      arguments: z.unknown().optional(),
      output: z.unknown().optional(),
    }),
  ),
})
const wait = z.object({ cell_id: z.coerce.string() })

/**
 * Newer models run their commands from scripts, which may yield between two commands. Only the results in a request
 * show that. Gives the ids of the calls whose scripts were not seen to end.
 */
export function listOpenCells(body: Buffer | undefined): string[] {
  if (!body?.includes('Script running with cell ID')) return []
  const [open, awaited] = [new Map<string, string>(), new Map<string, string | undefined>()]
  const items = request.safeParse(parseJson(String(body))).data?.input ?? []
  for (const { call_id: id = '', arguments: args, output } of items) {
    if (output === undefined) {
      awaited.set(id, wait.safeParse(parseJson(`${args}`)).data?.cell_id)
      continue
    }
    const [, yielded] = YIELDED.exec(JSON.stringify(output).slice(0, 100)) ?? []
    const cell = awaited.get(id)
    if (yielded && !cell) open.set(yielded, id)
    if (cell && !yielded) open.delete(cell)
  }
  return [...open.values()]
}
