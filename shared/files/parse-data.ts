import {
  type Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parseDocument,
  type Scalar,
  visit,
} from 'yaml'
import { MAX_NESTING } from '../contracts/parse.ts'
import { bare, spellingsOf } from './spelling.ts'

const MAX_ALIASES = 20_000

/** What a file holds, and where. */
export interface Reading<Data = unknown> {
  data: Data
  /** Such as "line 4" for `tasks[1].prompt`. */
  placeOf(field: string): string | undefined
}

/** Keys whose values are always text, though YAML may see a number, a boolean or a comment in them. */
export const WORDS = ['id', 'dependsOn', 'title', 'prompt', 'context', 'baseRef', 'setup', 'validate']

/** JSON or YAML. */
export function parseData(text: string, isWord = (key: string) => WORDS.includes(key)): Reading {
  const lines = new LineCounter()
  const document = parseDocument(text, { merge: true, lineCounter: lines })
  const lineOf = (node: unknown) =>
    isNode(node) && node.range ? `line ${lines.linePos(node.range[0]).line}` : undefined
  const tooDeep = new Error(`is nested more than ${MAX_NESTING} levels deep`)
  const [problem] = [...document.errors, ...document.warnings]
  if (problem?.code === 'MULTIPLE_DOCS')
    throw new Error(`line ${problem.linePos?.[0].line}: "---" begins a second document; make them one`)
  if (problem) throw problem.code === 'RESOURCE_EXHAUSTION' ? tooDeep : problem
  visit(document, {
    Collection(_, __, above) {
      if (above.filter(isNode).length >= MAX_NESTING) throw tooDeep
    },
    Pair(_, { key, value }) {
      if (!isScalar(key) || !isWord(String(key.value))) return
      for (const node of isSeq(value) ? value.items : [value]) {
        if (isScalar(node) && node.type === 'PLAIN') keepAsTyped(node, lineOf(node))
      }
    },
  })
  return { data: expand(document), placeOf: (field) => lineOf(findNearest(document, field)) }
}

function keepAsTyped(node: Scalar, place: string | undefined): void {
  if (/^\S/.test(node.comment ?? '')) {
    const typed = `${node.source} #${node.comment}`.trim()
    throw new Error(`${place}: "${typed}" would be cut at its "#", which starts a comment; put it in quotes`)
  }
  if (node.value !== null) node.value = node.source
}

function expand(document: Document): unknown {
  try {
    return document.toJS({ maxAliasCount: MAX_ALIASES })
  } catch (error) {
    const isFlood = error instanceof ReferenceError && error.message.includes('Excessive alias count')
    throw isFlood ? new Error(`has aliases that stand for more than ${MAX_ALIASES} values`) : error
  }
}

/** The field's key or item, or else the last one on the way to it that the file has. */
function findNearest(document: Document, field: string): unknown {
  let node: unknown = document.contents
  let nearest: unknown
  for (const [step] of field.matchAll(/"(?:\\.|[^"])*"|[^.[\]]+/g)) {
    if (isSeq(node) && /^\d+$/.test(step)) {
      node = node.items[Number(step)]
      nearest = node ?? nearest
    } else if (isMap(node)) {
      const names = spellingsOf(step.replace(/^"|"$/g, ''))
      const pair = node.items.find(({ key }) => isScalar(key) && names.includes(bare(String(key.value))))
      // A file may be only its list of tasks, and a list only its one item.
      if (!pair && !/^(\d+|tasks)$/.test(step)) break
      if (pair) [nearest, node] = [pair.key, pair.value]
    }
  }
  return nearest
}
