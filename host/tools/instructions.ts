import { posix } from 'node:path'
import type { Slot } from '../workspace/slot.ts'
import { onPath } from './files.ts'
import type { Bench } from './tool.ts'

const MAX_BYTES = 200_000
const NESTED_BYTES = 20_000

/** In each of the folders, the first of these files that there is. */
const printInstructions = (maxBytes: number) => `
  for folder; do for name in AGENTS.md CLAUDE.md .claude/CLAUDE.md; do
    [ -f "./$folder/$name" ] || continue
    found=$folder/$name
    printf '\\n\\n# %s\\n\\n' "\${found#./}"
    head -c ${maxBytes} "./$found"
    break
  done; done`

async function readIn(slot: Slot, folders: string[], maxBytes: number, signal: AbortSignal): Promise<string> {
  const options = { signal, maxBytes: folders.length * (maxBytes + 5000) }
  return String(await onPath(slot, printInstructions(maxBytes), folders, options))
}

/** What the repository tells agents at its top. */
export const readInstructions = (slot: Slot, signal: AbortSignal): Promise<string> =>
  readIn(slot, ['.'], MAX_BYTES, signal)

/** Those of the folders that a file lies in, each the first time that it is entered. Dependencies' own are not meant for us. */
export async function readNestedInstructions(
  { slot, briefed }: Bench,
  file: string,
  signal: AbortSignal,
): Promise<string> {
  const { workspace } = slot.computer.paths
  const steps = posix.relative(workspace, posix.resolve(workspace, file)).split('/').slice(0, -1)
  if (steps.some((step) => /^(\.\.|~|node_modules|site-packages)$/.test(step))) return ''
  const folders = steps
    .map((_, n) => steps.slice(0, n + 1).join('/'))
    .filter((folder) => !briefed.has(folder))
  for (const folder of folders) briefed.add(folder)
  const found = folders.length > 0 ? await readIn(slot, folders, NESTED_BYTES, signal) : ''
  return found && `\n\nThe repository has instructions for this part of it:${found}`
}
