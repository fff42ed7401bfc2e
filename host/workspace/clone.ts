import { join } from 'node:path'
import { type ReadBlob, readChain } from '../../shared/contracts/blob-chain.ts'
import type { Assignment, CheckpointManifest, Work } from '../../shared/contracts/host-protocol.ts'
import { splitBundle } from '../../shared/git/bundle.ts'
import { CONFLICT_NOTE } from '../../shared/git/merge.ts'
import { clip, oneLine } from '../../shared/text/text.ts'
import { putFile } from '../sandbox/folders.ts'
import type { SetupEffect } from './capture.ts'
import { branchOf, NAME_BASE } from './clone-base.ts'
import { runScript } from './git-script.ts'
import type { Slot } from './slot.ts'

/**
 * Moves the clone to other files. What setup added and git does not ignore is set aside until `PUT_BACK`, or a merge would
 * commit it or refuse to overwrite it.
 */
const CHECK_OUT = `
  mirror=$1 in=$2 files=$3 base=$4 branch=$5
  ${NAME_BASE}
  for pack in "$in"/*.pack; do
    case $pack in
      "$in/*.pack") ;;
      *-000.pack) git index-pack --stdin --fix-thin < "$pack" > /dev/null ;;
      *) git unpack-objects -q < "$pack" ;;
    esac
  done
  git clean --quiet --force -d
  git reset --quiet --hard "$files"`

const PUT_BACK = `
  export GIT_INDEX_FILE=.git/oxfleet-index
  git read-tree "$2"
  git diff-tree -r -z --name-only --no-renames --diff-filter=A "$1" "$2" | git checkout-index --quiet -z --stdin || :`

/** Turns a checkpoint's snapshot commit back into uncommitted files. Those that were added by force stay staged. */
const UNCOMMIT = `
  git ls-files -z --cached --ignored --exclude-standard > .git/oxfleet-paths
  git reset --quiet HEAD^
  git update-index --add --replace -z --stdin < .git/oxfleet-paths
  for stash in $(grep ' refs/oxfleet/stash/' "$in/0.refs" | sort -t / -k 4 -n | cut -d ' ' -f 1); do
    git stash store --quiet -m "$(git log -1 --format=%s "$stash")" "$stash"
  done`

/** A conflict is committed with its markers, so that it is an ordinary part of every checkpoint. */
const MERGE = `
  may_conflict=$1; shift
  while [ $# -gt 0 ]; do
    git merge --quiet --no-edit -m "Merge $1" "$2" > /dev/null || {
      [ -f .git/MERGE_HEAD ] || exit 1
      [ -n "$may_conflict" ] || {
        printf 'The work of "%s" conflicts with that of another task in:\\n' "$1" >&2
        git diff --name-only --diff-filter=U >&2
        exit 1
      }
      git diff -z --name-only --diff-filter=U > .git/oxfleet-paths
      cat .git/oxfleet-paths
      THEIRS=$2 xargs -0 < .git/oxfleet-paths sh -ec '
        for path; do
          ! grep -qIE "^<{7} " "./$path" 2> /dev/null || continue
          mkdir -p "$(dirname "./$path")"
          printf "$NOTE" "$(git rev-parse HEAD)" "$THEIRS" > "./$path.conflict"
          git update-index --add -- "$path.conflict"
          printf "%s\\0" "$path.conflict"
        done' sh
      git add --update
      git commit --quiet -m "Merge $1, with its conflicts unresolved"
    }
    shift 2
  done
  git rev-parse HEAD`

const COMMIT_ALL = `
  git add --all
  git diff --cached --quiet || git commit --quiet -m 'Work so far'`

/** Where a child's own work begins, and what has been merged into it. */
export type Start = Pick<CheckpointManifest, 'start' | 'conflicts' | 'tookIn'>

export interface Clone extends Start {
  /** A commit with the files as they are now. */
  files: string
  /** Those of `conflicts` that its harness has not been told of. */
  newConflicts: string[]
}

/** Takes a clone of the base to its checkpoint or its merged dependencies, and merges its intake in. */
export async function checkOut(
  slot: Slot,
  assignment: Assignment,
  setup: SetupEffect | undefined,
  download: ReadBlob,
  signal: AbortSignal,
): Promise<Clone> {
  const { baseCommit, dependencies, intake } = assignment
  const resumed = assignment.checkpoint?.manifest
  for (const [index, { bundle }] of [...(resumed ? [resumed] : dependencies), ...intake.work].entries()) {
    if (bundle) await giveBundle(join(slot.folder, `given/${index}`), await readChain(bundle, download))
  }
  const first = resumed?.start ?? dependencies[0]?.commit ?? baseCommit
  const isAtBase =
    !resumed && first === assignment.setupCommit && dependencies.length < 2 && intake.work.length === 0
  if (!isAtBase) {
    const { mirror, given } = slot.computer.paths
    const args = [mirror, given, resumed?.snapshot ?? first, baseCommit, branchOf(assignment)]
    await runScript(slot, 'workspace_failed', resumed ? CHECK_OUT + UNCOMMIT : CHECK_OUT, args, signal)
  }

  const newConflicts = new Set<string>()
  async function merge(works: readonly Work[], before = ''): Promise<string | undefined> {
    if (works.length === 0) return undefined
    const named = works.flatMap(({ taskId, commit }) => [clip(oneLine(taskId), 100), commit])
    const args = [assignment.isWriting ? 'yes' : '', ...named]
    const paths = String(
      await runScript(slot, 'merge_conflict', before + MERGE, args, signal, { NOTE: CONFLICT_NOTE }),
    ).split('\0')
    const commit = paths.pop()?.trim()
    for (const path of paths) newConflicts.add(path)
    return commit
  }
  const start = (await merge(resumed ? [] : dependencies.slice(1))) ?? first
  const files = (await merge(intake.work, COMMIT_ALL)) ?? resumed?.snapshot ?? start
  if (setup && !isAtBase)
    await runScript(slot, 'workspace_failed', PUT_BACK, [setup.before, setup.after], signal)
  const unlessEmpty = (items: string[]) => (items.length > 0 ? items : undefined)
  return {
    start,
    files,
    newConflicts: [...newConflicts],
    conflicts: unlessEmpty([...new Set([...(resumed?.conflicts ?? []), ...newConflicts])]),
    tookIn: unlessEmpty([...(resumed?.tookIn ?? []), ...intake.keys]),
  }
}

/** Writes a chain's packs under names that sort in its order, and the refs of its last link. */
async function giveBundle(path: string, chain: readonly Buffer[]): Promise<void> {
  const links = chain.map(splitBundle)
  for (const [n, { pack }] of links.entries())
    await putFile(`${path}-${String(n).padStart(3, '0')}.pack`, pack)
  await putFile(`${path}.refs`, links.at(-1)?.refs.join('\n') ?? '')
}

const REWRITE = `
  export GIT_INDEX_FILE=.git/oxfleet-index
  git read-tree "$2"
  git diff-tree -r -z --name-only --no-renames --diff-filter=d "$1" "$2" | git checkout-index --force -z --stdin`

/** Writes the child's own files once more, in case `setup` has written over some. */
export async function rewriteOwnFiles(slot: Slot, { start, files }: Clone, signal: AbortSignal) {
  await runScript(slot, 'workspace_failed', REWRITE, [start, files], signal)
}

export async function restoreSubmodules(slot: Slot, patch: string, signal: AbortSignal): Promise<void> {
  await runScript(
    slot,
    'workspace_failed',
    'git cat-file blob "$1" | git apply --whitespace=nowarn',
    [patch],
    signal,
  )
}
