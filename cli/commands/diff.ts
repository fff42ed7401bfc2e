import { styleText } from 'node:util'
import { changes } from '../../shared/contracts/changes.ts'
import { describeFiles } from '../../shared/lifecycle/concerns.ts'
import { oneLine } from '../../shared/text/text.ts'
import { withServer } from '../fleet/connect.ts'
import type { CommonFlags } from '../input/settings.ts'
import { EXIT, plain, print, table } from '../output/terminal.ts'
import { findChild } from './find-receipt.ts'

const COLOURS = [
  [/^(diff |index |--- |\+\+\+ )/, 'bold'],
  [/^\+/, 'green'],
  [/^-/, 'red'],
  [/^@@/, 'cyan'],
] as const

function paint(line: string): string {
  const [, colour] = COLOURS.find(([start]) => start.test(line)) ?? []
  return colour && process.stdout.hasColors() ? styleText(colour, line) : line
}

/** Into a pipe or a file it goes byte for byte, for `git apply`. */
export const diff = (id: string, flags: CommonFlags & { stat?: boolean }) =>
  withServer(flags, async ({ client }) => {
    const path = `/chat/children/${(await findChild(client, id)).child.id}`
    if (flags.stat) {
      const { files, unlisted } = await client.get(`${path}/changes`, changes)
      const rows = files.map(({ kind, path, from, added, removed }) => [
        kind,
        added === null ? 'binary' : `+${added} -${removed}`,
        oneLine(from ? `${from} -> ${path}` : path),
      ])
      print(`${table(rows)}\n${describeFiles(files)}${unlisted > 0 ? `, and ${unlisted} more` : ''}`.trim())
      return EXIT.completed
    }
    const patch = Buffer.from(await (await client.fetch(`${path}/diff`, {})).arrayBuffer())
    const shown = process.stdout.isTTY ? plain(patch.toString()).split('\n').map(paint).join('\n') : patch
    await new Promise((resolve) => process.stdout.write(shown, resolve))
    return EXIT.completed
  })
