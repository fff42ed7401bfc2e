import { type HunkData, markEdits, tokenize } from 'react-diff-view'
import { refractor } from 'refractor'
import jsx from 'refractor/jsx'
import toml from 'refractor/toml'
import tsx from 'refractor/tsx'

for (const language of [jsx, tsx, toml]) refractor.register(language)
refractor.alias({
  javascript: ['mjs', 'cjs'],
  typescript: ['mts', 'cts'],
  rust: 'rs',
  c: 'h',
  cpp: ['cc', 'hpp'],
})

/** The viewer was written for a highlighter that gives a list, and this one gives a tree. */
const asList = {
  highlight: (code: string, language: string): never => refractor.highlight(code, language).children as never,
}

/** A line of a minified file would hold the page up. */
const LONGEST_LINE = 1000

export function highlight(hunks: HunkData[], path: string) {
  if (hunks.some(({ changes }) => changes.some(({ content }) => content.length > LONGEST_LINE)))
    return undefined
  const language = path.toLowerCase().split(/[./]/).at(-1) ?? ''
  const enhancers = [markEdits(hunks, { type: 'line' })]
  return tokenize(
    hunks,
    refractor.registered(language)
      ? { highlight: true, refractor: asList, language, enhancers }
      : { enhancers },
  )
}
