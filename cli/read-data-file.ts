import { readFileSync } from 'node:fs'
import { isScalar, isSeq, parseDocument, type Scalar, visit } from 'yaml'
import { codeOf, messageOf, OxfleetError } from '../shared/errors.ts'

/** A text file as editors save it: UTF-8, or UTF-16 with a byte-order mark, with any line ends. */
export function readText(path: string): string {
  let bytes: Buffer
  try {
    bytes = readFileSync(path)
  } catch (error) {
    const cause = { ENOENT: 'there is no such file', EISDIR: 'it is a folder' }[codeOf(error) ?? '']
    throw new OxfleetError('unreadable_file', `${path} cannot be read: ${cause ?? messageOf(error)}.`)
  }
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)] ?? 'utf-8'
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n')
  } catch {
    throw new OxfleetError('unreadable_file', `${path} is not UTF-8 text; save it as UTF-8.`)
  }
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

/** Keys whose values are always text, though YAML may see a number, a boolean or a comment in them. */
const WORDS = ['id', 'dependsOn', 'title', 'prompt', 'context', 'baseRef', 'setup', 'validate']

function keepAsTyped(node: Scalar): void {
  if (/^\S/.test(node.comment ?? '') && node.value !== null) {
    throw new Error(
      `"${node.source} #${node.comment}" would be cut at its "#", which starts a comment; put it in quotes`,
    )
  }
  if (node.value !== null) node.value = node.source
}

function parseData(text: string): unknown {
  const document = parseDocument(text, { merge: true })
  const [problem] = [...document.errors, ...document.warnings]
  if (problem) throw problem
  visit(document, {
    Pair(_, { key, value }) {
      if (!isScalar(key) || !WORDS.includes(String(key.value))) return
      for (const node of isSeq(value) ? value.items : [value]) {
        if (isScalar(node) && node.type === 'PLAIN') keepAsTyped(node)
      }
    },
  })
  return document.toJS({ maxAliasCount: 20_000 })
}
