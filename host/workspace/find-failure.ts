import { stripVTControlCharacters } from 'node:util'
import { clip, excerpt, tail } from '../../shared/text/text.ts'

const LENGTH = 3800
const LAST_LENGTH = 700
const BEFORE = 2
const AFTER = 25

/** How test runners, compilers and linters begin to tell of a failure. */
const FAILURE =
  /^\s*(not ok\b|[✕✗✖×●]|npm (error|ERR!) code|ERR_PNPM|error\b|FAIL(ED)?\b|--- FAIL|ERROR:|E {3}|_{3,} .* _{3,}$|\d+\) \S|Traceback|panic:|thread .* panicked|\w*(Error|Exception)\b.*:)|\berror(\[\w+\]| TS\d+)?:|^\s*\d+:\d+\s+error\b|\.\.\. (FAIL(ED)?|ERROR)$|\bFAILED\b/
/** A test that passes may have any word in its name. */
const SUCCESS = /^\s*(ok\b|[✓✔√]|PASS\b|# )|\b(PASSED|\.\.\. ok)\b/

/** Without colours, and with only the last drawing of each line. */
export const toPlainText = (output: string): string =>
  stripVTControlCharacters(output)
    .split(/\r*\n/)
    .map((line) => line.slice(line.lastIndexOf('\r') + 1))
    .join('\n')

/** The part of a plain log that says why its command failed: the first failures with what follows them, and the end. */
export function findFailure(log: string): string {
  if (log.length <= LENGTH) return log
  const lines = log.split('\n')
  const last = tail(log, LAST_LENGTH)
  const shown = new Set<number>()
  let length = last.length
  for (const [at, line] of lines.entries()) {
    if (length > LENGTH) break
    const start = clip(line, 300)
    if (!FAILURE.test(start) || SUCCESS.test(start)) continue
    for (let n = Math.max(0, at - BEFORE); n <= at + AFTER && n < lines.length && length <= LENGTH; n++) {
      if (n > at + BEFORE && /^\s*(ok\b|[✓✔√])|\bPASSED\b/.test(lines[n] ?? '')) break
      if (!shown.has(n)) length += Math.min(300, lines[n]?.length ?? 0) + 1
      shown.add(n)
    }
  }
  if (shown.size === 0) return excerpt(log, LENGTH)
  const parts = [...shown].map(
    (n) => `${n === 0 || shown.has(n - 1) ? '' : '…\n'}${clip(lines[n] ?? '', 300)}`,
  )
  return `${parts.join('\n')}\n${last}`
}
