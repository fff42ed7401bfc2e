import { z } from 'zod'
import { messageOf } from '../../shared/errors/errors.ts'
import { changeText, onPath, readForEdit, writeText } from './files.ts'
import { addedText, applyHunks, parsePatch } from './parse-patch.ts'
import { defineTool } from './tool.ts'

const DESCRIPTION = `Adds, changes, moves and deletes files. If a change does not fit its file, none is made. The format:

*** Begin Patch
*** Add File: docs/new.md
+Every line of a new file starts with a plus.
*** Update File: src/old.py
*** Move to: src/renamed.py
@@ def nearby_line():
 a line that stays, of which give about three on each side
-a line that goes
+a line that comes
*** Delete File: unused.txt
*** End Patch

"Move to" and the text after "@@" are optional. Start each further change to a file with "@@", in the file's order.`

const MOVE = `case $2 in /*) to=$2 ;; *) to=./$2; esac; [ ! -d "$to" ] || fail "$2 is a folder."; mkdir -p "\${to%/*}"; [ "$file" -ef "$to" ] || mv -f "$file" "$to"`

export const applyPatch = defineTool(
  DESCRIPTION,
  z.object({ patchText: z.string() }),
  async ({ patchText }, { slot }, { signal }) => {
    const run = (script: string, ...args: string[]) => onPath(slot, script, args, { signal, maxBytes: 0 })
    // One patch may come back to a file that it has already changed.
    const contents = new Map<string, string>()
    const steps: [summary: string, make: () => Promise<unknown>][] = []
    for (const file of parsePatch(patchText)) {
      const { action, path, moveTo } = file
      if (action === 'Delete') {
        if (!contents.delete(path)) await run('[ -L "$file" ] || need_file "$1"', path)
        steps.push([`Deleted ${path}.`, () => run('rm -f "$file"', path)])
        continue
      }
      const before = action === 'Add' ? '' : (contents.get(path) ?? (await readForEdit(slot, path, signal)))
      const after = action === 'Add' ? addedText(file) : changeText(before, (text) => applyHunks(text, file))
      contents.set(moveTo ?? path, after)
      if (moveTo) steps.push([`Moved ${path} to ${moveTo}.`, () => run(MOVE, path, moveTo)])
      steps.push([
        `${action === 'Add' ? 'Added' : 'Changed'} ${moveTo ?? path}.`,
        () => writeText(slot, moveTo ?? path, after, signal),
      ])
    }

    const made: string[] = []
    for (const [summary, make] of steps) {
      await make().catch((error) =>
        Promise.reject(new Error([...made, `Then the patch stopped: ${messageOf(error)}`].join('\n'))),
      )
      made.push(summary)
    }
    return made.join('\n')
  },
)
