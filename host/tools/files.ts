import { isUtf8 } from 'node:buffer'
import { z } from 'zod'
import { text } from '../../shared/contracts/parse.ts'
import { captureProgram } from '../../shared/launch/run-program.ts'
import type { Slot } from '../workspace/slot.ts'

const TIMEOUT_MS = 60_000
const MAX_EDITED_BYTES = 4 * 2 ** 20

export const path = text(4096).min(1)
export const filePath = path.describe('Absolute, or relative to the repository.')
export const wholeNumber = z.number().min(0).transform(Math.floor)

/** Starts a script whose first argument is a path. It keeps to the computer's own view, links included. */
const WITH_PATH = `
  fail() { printf '%s\\n' "$1" >&2; exit 1; }
  case $1 in /*) file=$1 ;; '~' | '~/'*) file=$HOME\${1#'~'} ;; *) file=./$1; esac
  need_file() {
    [ -e "$file" ] || fail "There is no file $1."
    [ ! -d "$file" ] || fail "$1 is a folder."
    [ -f "$file" ] || fail "$1 is a pipe, a socket or a device, and not a file."
  }`

interface Options {
  signal: AbortSignal
  maxBytes: number
  input?: string
}

/** Runs a script of ours on a path in the computer, and gives what it prints. Throws what it says when it fails. */
export async function onPath(
  { computer }: Slot,
  script: string,
  args: string[],
  options: Options,
): Promise<Buffer> {
  const start = computer.launch(['/bin/sh', '-ec', `${WITH_PATH}\n${script}`, 'sh', ...args], {
    ...computer.env,
    HOME: computer.paths.home,
  })
  const { exitCode, timedOut, stdout, said } = await captureProgram(
    { ...start, input: options.input },
    { ...options, timeoutMs: TIMEOUT_MS },
  )
  if (timedOut) throw new Error(`That did not finish within ${TIMEOUT_MS / 1000} s.`)
  if (exitCode !== 0 || !stdout) throw new Error(said.replace(/^sh: \d+: /, '') || 'That could not be done.')
  return stdout
}

export async function readForEdit(slot: Slot, path: string, signal: AbortSignal): Promise<string> {
  const maxBytes = MAX_EDITED_BYTES + 1
  const bytes = await onPath(slot, `need_file "$1"; head -c ${maxBytes} "$file"`, [path], {
    signal,
    maxBytes,
  })
  if (bytes.length === maxBytes)
    throw new Error(
      `${path} is over ${MAX_EDITED_BYTES / 2 ** 20} MiB, which is too large for this tool. Change it with a command.`,
    )
  if (!isUtf8(bytes))
    throw new Error(`${path} is not UTF-8, and this tool would damage it. Change it with a command.`)
  return bytes.toString()
}

/** It writes in place, so a link stays a link and a script stays executable. */
export async function writeText(
  slot: Slot,
  path: string,
  input: string,
  signal: AbortSignal,
  mustBeNew = false,
): Promise<void> {
  const ifThere = mustBeNew ? 'fail "$1 exists already, so oldString cannot be empty."' : 'need_file "$1"'
  const script = `if [ -e "$file" ]; then ${ifThere}; fi; [ -d "\${file%/*}/" ] || mkdir -p "\${file%/*}"; cat > "$file"`
  await onPath(slot, script, [path], { signal, input, maxBytes: 0 })
}

/** Changes a file's text as if its lines ended plainly and it had no byte order mark, and keeps both. */
export function changeText(whole: string, change: (text: string) => string): string {
  const mark = whole.startsWith('\ufeff') ? '\ufeff' : ''
  const text = whole.slice(mark.length)
  const isCrlf = text.includes('\r\n') && !/(?<!\r)\n/.test(text)
  return mark + (isCrlf ? change(toLf(text)).replace(/\r?\n/g, '\r\n') : change(text))
}

export const toLf = (text: string): string => text.replaceAll('\r\n', '\n')
