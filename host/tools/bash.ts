import { z } from 'zod'
import { text } from '../../shared/contracts/parse.ts'
import { clip, shellQuote, tail } from '../../shared/text/text.ts'
import { path, wholeNumber } from './files.ts'
import { defineTool, MAX_OUTPUT } from './tool.ts'

const HEAD = MAX_OUTPUT / 4
/** In characters. Carrying more would take the host from its other leases. */
const FLOOD = 50_000_000
/** Linux takes no longer argument. */
const MAX_ARGUMENT_BYTES = 130_000
/** A timer overflows at 2 ** 31. */
const LONGEST_MS = 2 ** 30

const input = z.object({
  command: text(2_000_000).min(1),
  workdir: path.optional().describe('The folder to run it in. By default, the repository.'),
  timeout: wholeNumber.optional().describe('In milliseconds. By default, the limit that the user has set.'),
})

export const bash = defineTool(
  `Runs a command with bash, with no terminal and nothing on stdin, and gives its output and any exit code but 0. Each call is a new shell, so "cd" and variables do not carry over. To keep a program running, start it with "&" and send its output to a file. Of more than ${MAX_OUTPUT} characters, you get the start and the end.`,
  input,
  async ({ command, workdir, timeout }, { slot, secrets, commandMs }, { signal, onText }) => {
    const script = workdir
      ? `cd -- ${shellQuote(workdir).replace(/^'~(?=[/'])/, `"$HOME"'`)} || exit; ${command}`
      : command
    const isLong = Buffer.byteLength(script) > MAX_ARGUMENT_BYTES
    const timeoutMs = Math.min(timeout || commandMs, LONGEST_MS)
    const flood = new AbortController()
    let [start, end, length] = ['', '', 0]
    const { exitCode, timedOut } = await slot
      .run(['bash', '-c', isLong ? 'eval "$(cat)"' : script], {
        ...{ env: secrets, timeoutMs, onText, ...(isLong && { input: script }) },
        signal: AbortSignal.any([signal, flood.signal]),
        onRawText(text) {
          if (length < MAX_OUTPUT) start += text
          end = tail(end + text, MAX_OUTPUT - HEAD)
          length += text.length
          if (length > FLOOD) flood.abort()
        },
      })
      .catch((error) => (flood.signal.aborted ? { exitCode: null, timedOut: false } : Promise.reject(error)))

    const cut = `\n[${length - MAX_OUTPUT} characters are left out. To see them, send the output to a file.]\n`
    const output = length > MAX_OUTPUT ? clip(start, HEAD) + cut + end : start
    const why = flood.signal.aborted
      ? 'it printed too much'
      : timedOut
        ? `it ran for over ${timeoutMs} ms`
        : 'it was killed'
    const ending =
      exitCode === null
        ? `[The command did not finish: ${why}.]`
        : exitCode !== 0 && `[Exit code ${exitCode}]`
    return {
      output: [output.trimEnd(), ending].filter(Boolean).join('\n') || '(no output)',
      exitCode: exitCode ?? undefined,
    }
  },
)
