import { readFileSync } from 'node:fs'
import { decodeText, parseData } from '../shared/data-file.ts'
import { codeOf, messageOf, OxfleetError } from '../shared/errors.ts'

export function readText(path: string): string {
  let bytes: Buffer
  try {
    bytes = readFileSync(path)
  } catch (error) {
    const cause = { ENOENT: 'there is no such file', EISDIR: 'it is a folder' }[codeOf(error) ?? '']
    throw new OxfleetError('unreadable_file', `${path} cannot be read: ${cause ?? messageOf(error)}.`)
  }
  const text = decodeText(bytes)
  if (text === undefined) {
    throw new OxfleetError('unreadable_file', `${path} is not UTF-8 text; save it as UTF-8.`)
  }
  return text
}

/** Reads JSON or YAML, and says which file is meant in whatever `interpret` throws. */
export function readDataFile<T>(path: string, interpret: (data: unknown) => T): T {
  const text = readText(path)
  try {
    return interpret(parseData(text))
  } catch (error) {
    const code = error instanceof OxfleetError ? error.code : 'unreadable_file'
    throw new OxfleetError(code, `${path}:\n${messageOf(error).trimEnd().replace(/^/gm, '  ')}`)
  }
}
