import { join } from 'node:path'
import { z } from 'zod'
import { parseJson } from '../../../shared/contracts/parse.ts'
import { hideKey } from '../../../shared/text/redact.ts'
import { onPath, writeText } from '../../tools/files.ts'
import type { ToolContext } from '../../tools/toolbox.ts'
import type { Slot } from '../../workspace/slot.ts'
import type { Adapter, Files } from './adapter.ts'

/** Less than the longest string that there can be. */
const MAX_BYTES = 400 * 2 ** 20

/** Stored as JSON. */
const conversation = z.object({
  id: z.string(),
  files: z.record(z.string(), z.array(z.unknown())),
  /** The ids of the user's messages that are in it. */
  told: z.array(z.string()),
})
export type Conversation = z.infer<typeof conversation>

export const pack = (saved: Conversation, { slot, assignment }: ToolContext): Buffer =>
  Buffer.from(hideKey(slot.redactor.stringify(saved), assignment))

export const unpack = (packed: Buffer): Conversation => conversation.parse(JSON.parse(String(packed)))

/** Each file's name and text. JSON has no NUL, so that parts them. */
export async function readState(slot: Slot, folder: string, { patterns }: Adapter): Promise<string> {
  const script = `cd "$file"; for name in ${patterns.join(' ')}; do
    [ ! -f "$name" ] || { printf '%s\\0' "$name"; cat "$name"; printf '\\0'; }
  done`
  // It is read after its lease was asked to stop, too.
  return String(await onPath(slot, script, [folder], { signal: slot.computer.lost, maxBytes: MAX_BYTES }))
}

/** A line that is only half written is left out. */
export function toFiles(state: string, { droppedLines }: Adapter): Files {
  const dropped = z.object({ type: z.string().refine((type) => droppedLines.includes(type)) })
  const isKept = (value: unknown) => value !== undefined && !dropped.safeParse(value).success
  return Object.fromEntries(
    [...state.matchAll(/([^\0]+)\0([^\0]*)\0/g)].map(([, name = '', text = '']) => [
      name,
      (name.endsWith('.jsonl') ? text.split('\n') : [text]).map(parseJson).filter(isKept),
    ]),
  )
}

/** Leaves nothing else in the folder, since `setup` has had the same home. */
export async function restore(slot: Slot, folder: string, files: Files, signal: AbortSignal): Promise<void> {
  await onPath(slot, 'rm -rf "$file"; mkdir -p "$file"', [folder], { signal, maxBytes: 0 })
  for (const [name, values] of Object.entries(files))
    await writeText(
      slot,
      join(folder, name),
      values.map((value) => `${JSON.stringify(value)}\n`).join(''),
      signal,
    )
}
