import { stripVTControlCharacters } from 'node:util'

export const EXIT = { completed: 0, incomplete: 1, badInput: 2, needsUser: 3 }

/** Titles and harness output are text. They must not move the cursor, retitle the window or set the clipboard. */
export const plain = (text: string): string => stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, '')

/** Results go to stdout. */
export const print = (text: string): void => void process.stdout.write(`${plain(text)}\n`)

export const printJson = (value: unknown): void =>
  void process.stdout.write(`${JSON.stringify(value, null, 2)}\n`)

/** Prints a result, as `--json` asks for it or in words, and gives the exit code of a command that ends so. */
export function show({ json }: { json?: boolean }, value: unknown, text: string): number {
  if (json) printJson(value)
  else print(text)
  return EXIT.completed
}

/** Notices and errors go to stderr. */
export const notify = (text: string): void => void process.stderr.write(`${plain(text)}\n`)

export type Say = (text: string) => void

export const indent = (text: string, spaces = 2): string => text.replace(/^(?=.)/gm, ' '.repeat(spaces))

type Cells = readonly (string | number)[]

export function table(values: readonly Cells[]): string {
  const rows = values.map((row) => row.map(String))
  const widths = rows[0]?.map((_, column) =>
    rows.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0),
  )
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths?.[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n')
}

export const listing = (header: Cells, rows: readonly Cells[], whenEmpty: string): string =>
  rows.length > 0 ? table([header, ...rows]) : whenEmpty

/** A row for each fact that has a value. */
export const tableOfFacts = (facts: Record<string, string | null | undefined>): string =>
  table(Object.entries(facts).flatMap(([name, value]) => (value ? [[name, value]] : [])))

/** Aborts on the first Ctrl-C or SIGTERM. A later one ends the process at once. */
export function onInterrupt(): AbortSignal {
  const interrupted = new AbortController()
  let firstAt = 0
  const handle = () => {
    // npm passes a terminal's Ctrl-C on, so one key press arrives twice.
    if (interrupted.signal.aborted && Date.now() - firstAt > 1000) process.exit(130)
    firstAt ||= Date.now()
    interrupted.abort()
  }
  process.on('SIGINT', handle).on('SIGTERM', handle)
  // Under nohup, or with its output in a file, a process has no terminal whose closing should concern it.
  process.on('SIGHUP', () => process.stderr.isTTY && handle())
  return interrupted.signal
}

export const untilAborted = (signal: AbortSignal): Promise<unknown> =>
  new Promise((resolve) => (signal.aborted ? resolve(undefined) : signal.addEventListener('abort', resolve)))
