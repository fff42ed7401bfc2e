import { isScalar, isSeq, parseDocument, type Scalar, visit } from 'yaml'

/**
 * Text as editors save it: UTF-8, or UTF-16 with a byte-order mark, with any line ends. Undefined when it is
 * neither.
 */
export function decodeText(bytes: Uint8Array): string | undefined {
  const encoding = { '255,254': 'utf-16le', '254,255': 'utf-16be' }[bytes.subarray(0, 2).join()] ?? 'utf-8'
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, '\n')
  } catch {
    return undefined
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

/** JSON or YAML. */
export function parseData(text: string): unknown {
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
