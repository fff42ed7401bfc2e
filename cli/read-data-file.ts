import { readFileSync } from 'node:fs'
import { codeOf, invalidFields, messageOf, OxfleetError } from '../shared/errors.ts'
import { decodeText } from '../shared/files/decode-text.ts'
import type { Reading } from '../shared/files/parse-data.ts'
import { indent } from './terminal.ts'

export function readText(path: string): string {
  try {
    return decodeText(readFileSync(path))
  } catch (error) {
    const cause = { ENOENT: 'there is no such file', EISDIR: 'it is a folder' }[codeOf(error) ?? '']
    throw new OxfleetError('unreadable_file', `${path} cannot be read: ${cause ?? messageOf(error)}.`)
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
    throw new OxfleetError(code, `${path}:\n${indent(message.trimEnd())}`)
  }
}
