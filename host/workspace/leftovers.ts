import { join } from 'node:path'
import type { Failure } from '../../shared/contracts/receipts.ts'
import { unlessCode } from '../../shared/errors/errors.ts'
import { KEEP_SUMMARY } from '../../shared/lifecycle/concerns.ts'
import { putFile } from '../sandbox/folders.ts'
import { runScript } from './git-script.ts'
import type { Slot } from './slot.ts'

/** A checkpoint holds 100 MiB, and forges take no larger file. */
const MAX_BYTES = 90 * 2 ** 20
const NAMED = 10
/** The task's title, with which the rest would be committed, is unlikely to pass. */
const COMMIT_YOURSELF =
  'A hook checks the commit messages of this repository, so commit all of your work yourself.'

const OUTPUT_FOLDERS =
  'node_modules .venv venv __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .cache .git target coverage'

/** Prints one finding on each line, after a word for its kind. `$2` is a file from when the harness began. */
const INSPECT = String.raw`
  for state in rebase-merge rebase-apply; do [ ! -d .git/$state ] || echo rebasing; done
  git diff --name-only --diff-filter=U | sed 's/^/unmerged /'
  { git ls-files -z --others --exclude-standard; git diff -z --name-only "$1"; } | BEGAN=$2 xargs -0 -n 500 sh -c '
    for path; do shift; set -- "$@" "./$path"; done
    [ $# = 0 ] || find "$@" -prune -type f -size +10240k -cnewer "$BEGAN" -exec wc -c {} \;' sh 2> /dev/null | sed 's/^ */large /'
  git ls-files -z --others --ignored --exclude-standard --directory | BEGAN=$2 xargs -0 sh -c '
    for path; do
      find "./$path" \( -name ${OUTPUT_FOLDERS.split(' ').join(' -o -name ')} \) -prune -o -type f -newer "$BEGAN" -print
    done' sh 2> /dev/null | head -n 200 | sed 's|//|/|; s|^\./|ignored |'
  hook=$(git config --local core.hooksPath || echo .git/hooks)/commit-msg
  if [ -x "$hook" ] && [ -n "$(git status --porcelain)" ]; then echo uncommitted; fi`

const SET_ASIDE = `
  start=$1; shift
  for path; do
    mkdir -p "$(dirname ".git/oxfleet-large/$path")"
    mv "./$path" ".git/oxfleet-large/$path"
    git checkout --quiet "$start" -- "./$path" 2> /dev/null || :
  done`

const list = (items: readonly string[]) =>
  items
    .slice(0, NAMED)
    .map((item) => `\n- ${item}`)
    .join('')

export interface Leftovers {
  /** What keeps the files from being taken as finished work. */
  problem: Failure | undefined
  /** What it had better do before it ends, which is the problem if there is one. */
  reminder: string | undefined
  large: string[]
  /** The new files that git ignores, and that no commit will have. */
  ignored: string[]
}

/** Notes the time, so that the harness's files can be told from those of setup. */
export const markBeginning = (slot: Slot) => putFile(join(slot.folder, 'given/began'), '')

/** Looks at what a harness has left in its clone, as it is about to end. */
export async function findLeftovers(slot: Slot, start: string, signal: AbortSignal): Promise<Leftovers> {
  const args = [start, `${slot.computer.paths.given}/began`]
  // A clone that git cannot read is for the checkpoint to report.
  const output = await runScript(slot, 'workspace_failed', INSPECT, args, signal).catch(
    unlessCode('workspace_failed'),
  )
  const lines = slot.redactor.hide(String(output ?? '')).split('\n')
  const linesOf = (kind: string) => [
    ...new Set(lines.flatMap((line) => (line.startsWith(`${kind} `) ? line.slice(kind.length + 1) : []))),
  ]
  const sizes = linesOf('large').map((line) => ({
    bytes: Number.parseInt(line, 10),
    path: line.replace(/^\d+ \.\//, ''),
  }))
  const large = sizes.reduce((sum, { bytes }) => sum + bytes, 0) > MAX_BYTES ? sizes : []
  const problem = explainLarge(large) ?? explainUnfinished(lines.includes('rebasing'), linesOf('unmerged'))
  const reminder = problem?.message ?? (lines.includes('uncommitted') ? COMMIT_YOURSELF : undefined)
  return {
    problem,
    reminder: reminder && `${reminder}\n\n${KEEP_SUMMARY}`,
    large: large.map(({ path }) => path),
    ignored: linesOf('ignored'),
  }
}

function explainLarge(files: readonly { path: string; bytes: number }[]): Failure | undefined {
  const named = list(files.map(({ path, bytes }) => `${path} (${Math.round(bytes / 2 ** 20)} MiB)`))
  const message = `These files are too large to be stored or pushed. Remove them, and keep scratch files outside the repository:${named}`
  return files.length > 0 ? { code: 'file_too_large', message } : undefined
}

function explainUnfinished(isRebasing: boolean, unmerged: readonly string[]): Failure | undefined {
  if (!isRebasing && unmerged.length === 0) return undefined
  const what = isRebasing
    ? 'A rebase is unfinished. Finish it or abort it.'
    : 'A merge is unfinished. Resolve its conflicts, and commit.'
  return {
    code: 'git_unfinished',
    message: unmerged.length > 0 ? `${what} Not resolved:${list(unmerged)}` : what,
  }
}

/** Moves large files into the clone's git folder, so that the rest of the work can be stored. */
export async function setAside(slot: Slot, start: string, paths: readonly string[], signal: AbortSignal) {
  if (paths.length > 0) await runScript(slot, 'checkpoint_failed', SET_ASIDE, [start, ...paths], signal)
}
