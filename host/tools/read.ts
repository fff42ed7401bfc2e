import { posix } from 'node:path'
import { z } from 'zod'
import { clip } from '../../shared/text/text.ts'
import type { Slot } from '../workspace/slot.ts'
import { filePath, onPath, wholeNumber } from './files.ts'
import type { Bench } from './tool.ts'
import { defineTool, MAX_OUTPUT, type Result } from './tool.ts'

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

/** The files in which it says more, for some of its folders or on some matter. */
export async function listNestedInstructions(slot: Slot, signal: AbortSignal): Promise<string[]> {
  const script = `git -c core.quotePath=false ls-files '*/AGENTS.md' '*/CLAUDE.md' '.claude/rules/*.md' | head -n 200`
  return String(await onPath(slot, script, [], { signal, maxBytes: MAX_BYTES * 5 }))
    .split('\n')
    .filter(Boolean)
}

/** Those of the folders that a file lies in, each the first time that it is entered. Dependencies' own are not meant for us. */
async function readNestedInstructions(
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

const LINES = 2000
const LINE_LENGTH = 2000
const READ_BYTES = 2 ** 20
/** Anthropic takes 5 MB in base 64. */
const PICTURE_BYTES = 3_700_000

/** Providers refuse a whole request for one picture that is not what it says. */
const PICTURES = {
  'image/png': /^\x89PNG\r\n/,
  'image/jpeg': /^\xff\xd8\xff/,
  'image/gif': /^GIF8[79]a/,
  'image/webp': /^RIFF.{4}WEBP/s,
}

export const read = defineTool(
  `Gives a file's lines, each after its number and ": ", up to ${LINES} at a time. It also lists a folder, and shows a PNG, JPEG, GIF or WebP picture to a model that can see.`,
  z.object({
    filePath,
    offset: wholeNumber.optional().describe('The first line, counted from 1.'),
    limit: wholeNumber.optional().describe('How many lines.'),
  }),
  async ({ filePath, offset, limit }, bench, { signal }) => {
    const isPicture = /\.(png|jpe?g|gif|webp)$/i.test(filePath)
    const [first, bytes] = [(!isPicture && offset) || 1, isPicture ? PICTURE_BYTES + 1 : READ_BYTES]
    const script = `
      if [ -d "$file" ]; then printf d; ls -Ap "$file/" | tail -n +${first} | head -c ${bytes}; exit; fi
      need_file "$1"; [ -r "$file" ] || fail "$1 may not be read."
      printf f; tail -n +${first} "$file" | head -c ${bytes}`
    const printed = await onPath(bench.slot, script, [filePath], { signal, maxBytes: bytes + 1 })
    const content = printed.subarray(1)
    const [mime] =
      Object.entries(PICTURES).find(([, magic]) => magic.test(content.toString('latin1', 0, 12))) ?? []
    if (mime && isPicture) return showPicture(filePath, { mime, bytes: content }, bench)
    if (content.subarray(0, 8000).includes(0))
      throw new Error(`${filePath} is not text. Look at it with a command.`)

    const isFolder = printed.toString('latin1', 0, 1) === 'd'
    if (content.length === 0) return first > 1 ? `(It has fewer than ${first} lines.)` : '(It is empty.)'
    const page = toPage(String(content), {
      first,
      limit: limit || LINES,
      isFolder,
      hasMore: content.length === bytes,
    })
    return page + (await readNestedInstructions(bench, filePath, signal))
  },
)

function showPicture(path: string, picture: NonNullable<Result['picture']>, { seesPictures }: Bench): Result {
  if (!seesPictures)
    throw new Error(`${path} is a picture, and the model that you run on cannot see pictures.`)
  if (picture.bytes.length > PICTURE_BYTES)
    throw new Error(`${path} is too large to be shown. Make a smaller copy.`)
  return { output: `The picture ${path} is attached.`, picture }
}

function toPage(
  text: string,
  view: { first: number; limit: number; isFolder: boolean; hasMore: boolean },
): string {
  const lines = text
    .replace(/^\ufeff/, '')
    .replace(/\r?\n$/, '')
    .split(/\r?\n/, LINES + 1)
  const shown: string[] = []
  let length = 0
  for (const line of lines.slice(0, Math.min(view.limit, LINES))) {
    const numbered = (view.isFolder ? '' : `${view.first + shown.length}: `) + clip(line, LINE_LENGTH)
    length += numbered.length + 1
    if (length > MAX_OUTPUT) break
    shown.push(numbered)
  }
  const hasMore = view.hasMore || shown.length < lines.length
  return (
    shown.join('\n') + (hasMore ? `\n\n(There is more. Go on with offset ${view.first + shown.length}.)` : '')
  )
}
