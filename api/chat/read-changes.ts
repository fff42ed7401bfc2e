import type { ChangedFile, Changes } from '../../shared/contracts/changes.ts'
import type { Mirror } from '../../shared/git/mirror.ts'
import { streamGit } from '../http/serve-source.ts'

const MOST = { files: 300, lines: 3000, fileLength: 300_000, length: 4_000_000 }
const KINDS: Record<string, ChangedFile['kind']> = { A: 'added', D: 'deleted', R: 'renamed' }

interface Span {
  start: string
  snapshot: string
}

const diffArgs = ({ start, snapshot }: Span, ...flags: string[]) => [
  ...['-c', 'core.quotePath=false', 'diff-tree', '-r', '--find-renames'],
  ...[...flags, start, snapshot],
]

export const streamDiff = (mirror: Mirror, span: Span, ...flags: string[]): Response =>
  streamGit(mirror, diffArgs(span, '--patch', ...flags), 'text/plain; charset=utf-8')

/** Each file's part of a diff, for as many as fit. */
async function readParts(mirror: Mirror, span: Span): Promise<string[]> {
  let text = ''
  for await (const piece of streamDiff(mirror, span).body?.pipeThrough(new TextDecoderStream()) ?? []) {
    text += piece
    if (text.length > MOST.length) break
  }
  return text.split('\ndiff --git ').slice(0, text.length > MOST.length ? -1 : undefined)
}

/** The names come from a listing with NULs between them, since those in a patch cannot be told apart. */
export async function readChanges(mirror: Mirror, span: Span): Promise<Changes> {
  const [names, counts, parts] = await Promise.all([
    mirror.git(diffArgs(span, '-z', '--name-status')),
    mirror.git(diffArgs(span, '--numstat')),
    readParts(mirror, span),
  ])
  const [fields, figures] = [names.split('\0').values(), counts.split('\n').filter(Boolean)]
  const next = (): string => fields.next().value ?? ''
  const files = figures.slice(0, MOST.files).map((line): ChangedFile => {
    const letter = next().charAt(0)
    const [from, path] = [letter === 'R' ? next() : null, next()]
    const [added = null, removed = null] = line.split('\t', 2).map((n) => (n === '-' ? null : Number(n)))
    // A file that became a link, or the reverse, is shown as deleted and added.
    const own = parts.splice(0, letter === 'T' ? 2 : 1)
    const hunks = own.flatMap((part) => /\n(@@ .*)/s.exec(part)?.[1] ?? []).join('\n')
    const fits =
      own.length > 0 && hunks.length <= MOST.fileLength && (added ?? 0) + (removed ?? 0) <= MOST.lines
    return { path, kind: KINDS[letter] ?? 'changed', from, added, removed, hunks: fits ? hunks : null }
  })
  return { files, unlisted: figures.length - files.length }
}
