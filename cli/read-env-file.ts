import { parse } from 'dotenv'
import { readText } from './read-data-file.ts'
import { notify } from './terminal.ts'

/** Node's own reader loses the key that follows a blank or an indented line. */
export function readEnvFile(path: string): Record<string, string> {
  const text = readText(path)
  const values = parse(text)
  const long = Object.values(values).filter((value) => value.includes('\n'))
  const isWithinValue = (line: string) =>
    long.some((value) => value.includes(line.replace(/["'`]\s*(#.*)?$/, '')))
  const skipped = text
    .split('\n')
    .map((line) => line.trim())
    .flatMap((line, n) =>
      /^[^#]/.test(line) && Object.keys(parse(line)).length === 0 && !isWithinValue(line) ? n + 1 : [],
    )
  // It may be the project's own file, so this is no error. The line may be a key, so it is not shown.
  if (skipped.length > 0)
    notify(`${path}: skipped what is not NAME=value, in line ${skipped.slice(0, 10).join(', ')}.`)
  return values
}
