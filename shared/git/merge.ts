import { randomUUID } from 'node:crypto'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import { format } from 'node:util'
import { messageOf, OxfleetError } from '../errors/errors.ts'
import type { Mirror } from './mirror.ts'

/** The start of the git command that makes a commit, signed if the repository has a key. */
export const committing = ({ signingKey }: Mirror): string[] =>
  signingKey
    ? ['-c', 'gpg.format=ssh', 'commit-tree', `--gpg-sign=${signingKey}`]
    : ['commit-tree', '--no-gpg-sign']

export async function commitTree(mirror: Mirror, tree: string, parents: readonly string[], message: string) {
  const args = [...committing(mirror), ...parents.flatMap((parent) => ['-p', parent]), '-m', message]
  return (await mirror.git([...args, `${tree}^{tree}`], { env: mirror.identity })).trim()
}

/** Finds a key that cannot sign before any work is paid for. */
export async function checkSigning(mirror: Mirror): Promise<void> {
  if (!mirror.signingKey) return
  await mirror.prepare()
  const tree = (await mirror.git(['hash-object', '-w', '-t', 'tree', '--stdin'])).trim()
  await commitTree(mirror, tree, [], 'A trial of the key').catch((error) => {
    throw new OxfleetError(
      'cannot_sign',
      `The signingKey ${mirror.signingKey} cannot sign a commit: ${messageOf(error)}`,
    )
  })
}

export const contains = async (mirror: Mirror, commit: string, ancestor: string): Promise<boolean> =>
  (await mirror.git(['rev-list', '-1', ancestor, `^${commit}`])) === ''

/** The same for many commits, some of which the mirror may lack. */
export async function findContained(
  mirror: Mirror,
  tip: string,
  commits: readonly string[],
): Promise<Set<string>> {
  const ask = (args: string[], ids: readonly string[]) =>
    ids.length > 0 ? mirror.git(args, { input: Buffer.from(`${ids.join('\n')}\n`) }) : ''
  const known = new Set((await ask(['cat-file', '--batch-check=%(objectname)'], commits)).split('\n'))
  const present = commits.filter((commit) => known.has(commit))
  const outside = new Set((await ask(['rev-list', `^${tip}`, '--stdin'], present)).split('\n'))
  return new Set(present.filter((commit) => !outside.has(commit)))
}

export interface Merge {
  /** With conflicts, its files have git's markers in them. */
  commit: string
  tree: string
  conflicts: string[]
}

/**
 * Merges `theirs` into `ours`, with no work tree. `replaced` are commits that `theirs` stands for without having their
 * history, as after a squash or an amendment. Git is told so, or it would bring back a file that either side has deleted.
 */
export async function merge(
  mirror: Mirror,
  { ours, theirs, replaced = [] }: { ours: string; theirs: string; replaced?: readonly string[] },
  message: string,
): Promise<Merge> {
  const joined =
    replaced.length > 0 ? await commitTree(mirror, theirs, [theirs, ...replaced], message) : theirs
  const args = ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', ours, joined]
  const output = await mirror.git(args, { allowedExitCode: 1 }).catch((error) => {
    if (!(error instanceof OxfleetError && /usage: git merge-tree/.test(error.message))) throw error
    throw new OxfleetError('git_too_old', 'Restacking a branch needs git 2.38 or later.')
  })
  const [tree = '', ...conflicts] = output.split('\0').filter(Boolean)
  const marked = await findMarkers(mirror, tree, conflicts)
  const notes = conflicts.flatMap((path) => (marked.includes(path) ? [] : `${path}.conflict`))
  const noted =
    notes.length > 0 ? await addFiles(mirror, tree, notes, format(CONFLICT_NOTE, ours, theirs)) : tree
  return {
    commit: await commitTree(mirror, noted, [ours, theirs], message),
    tree: noted,
    conflicts: [...conflicts, ...notes],
  }
}

/** Quicker than a merge, and makes no commit. */
export async function mergesCleanly(mirror: Mirror, ours: string, theirs: string): Promise<boolean> {
  const args = ['merge-tree', '--write-tree', '--name-only', '--no-messages', ours, theirs]
  return mirror.git(args, { allowedExitCode: 1 }).then(
    (output) => !output.trim().includes('\n'),
    () => true,
  )
}

async function addFiles(
  mirror: Mirror,
  tree: string,
  paths: readonly string[],
  content: string,
): Promise<string> {
  const env = { GIT_INDEX_FILE: join(mirror.path, `${randomUUID()}.index`) }
  try {
    const blob = (await mirror.git(['hash-object', '-w', '--stdin'], { input: Buffer.from(content) })).trim()
    await mirror.git(['read-tree', tree], { env })
    const input = Buffer.from(paths.map((path) => `100644 ${blob}\t${path}\0`).join(''))
    await mirror.git(['update-index', '-z', '--index-info'], { env, input })
    return (await mirror.git(['write-tree'], { env })).trim()
  } finally {
    await rm(env.GIT_INDEX_FILE, { force: true })
  }
}

const MARKER = '^(<{7}|>{7}) '

/** The commits after `since` that add a conflict's markers or take them out. */
export async function listMarkerCommits(mirror: Mirror, since: string, head: string): Promise<string[]> {
  const log = await mirror.git([
    'log',
    '--diff-merges=separate',
    '--no-patch',
    '--no-show-signature',
    '--format=%H',
    `-G${MARKER}`,
    head,
    `^${since}`,
  ])
  return [...new Set(log.split('\n').filter(Boolean))]
}

/** Those of `paths` that still have a conflict's markers in `commit`. */
export async function findMarkers(
  mirror: Mirror,
  commit: string,
  paths: readonly string[],
): Promise<string[]> {
  if (paths.length === 0) return []
  const args = ['--literal-pathspecs', 'grep', '-zlE', MARKER, commit, '--', ...paths]
  const found = await mirror.git(args, { allowedExitCode: 1 })
  return found.split('\0').flatMap((entry) => (entry ? [entry.slice(commit.length + 1)] : []))
}

/**
 * A binary file, or one that a side deleted, conflicts with no markers in it. So this note, which has them, is put beside it
 * as PATH.conflict, and the work does not pass until somebody has decided and deleted the note. It takes both sides' commits.
 */
export const CONFLICT_NOTE = [
  '<<<<<<< One side is in the commit %s',
  'Git could not merge the file that this note is named after: it is binary, or one side deleted or moved it.',
  '=======',
  'Take a side with "git checkout COMMIT -- FILE", make a version that serves both, or delete the file. Then delete this note.',
  '>>>>>>> The other side is in the commit %s\n',
].join('\n')
