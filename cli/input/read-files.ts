import { readFileSync } from 'node:fs'
import { parse } from 'dotenv'
import { codeOf, invalidFields, messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import { decodeText } from '../../shared/files/decode-text.ts'
import type { Reading } from '../../shared/files/parse-data.ts'
import { indent, notify } from '../output/terminal.ts'

export const STDIN = '-'

export const nameFile = (path: string): string => (path === STDIN ? 'The input' : path)

export function readText(path: string): string {
  try {
    return decodeText(readFileSync(path === STDIN ? 0 : path))
  } catch (error) {
    const cause = { ENOENT: 'there is no such file', EISDIR: 'it is a folder' }[codeOf(error) ?? '']
    throw new OxfleetError(
      'unreadable_file',
      `${nameFile(path)} cannot be read: ${cause ?? messageOf(error)}.`,
    )
  }
}

const lineIn = (field: string): number => Number(/^(?:line|row) (\d+)/.exec(field)?.[1] ?? 0)

/** Adds the file's name to whatever `read` or `interpret` throws, and its line to each wrong field. */
export function readDataFile<Read extends Reading, T>(
  path: string,
  read: (text: string) => Read,
  interpret: (reading: Read) => T,
): T {
  const text = readText(path)
  let reading: Read | undefined
  try {
    reading = read(text)
    return interpret(reading)
  } catch (error) {
    const code = error instanceof OxfleetError ? error.code : 'unreadable_file'
    const placed = (error instanceof OxfleetError ? error.fields : []).map(({ field, message }) => ({
      field: [reading?.placeOf(field), field].filter(Boolean).join(': '),
      message,
    }))
    placed.sort((a, b) => lineIn(a.field) - lineIn(b.field))
    const message = messageOf(placed.length > 0 ? invalidFields(code, placed) : error)
    const advice =
      code === 'columns_unknown'
        ? '\nSay which is which, as in: --columns "title=NAME,id=NAME,status=NAME"'
        : ''
    throw new OxfleetError(code, `${nameFile(path)}:\n${indent(message.trimEnd() + advice)}`)
  }
}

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
