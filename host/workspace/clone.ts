import { join } from 'node:path'
import type { Assignment, CheckpointManifest } from '../../shared/contracts/host-protocol.ts'
import { clip, oneLine } from '../../shared/text.ts'
import { putFile } from './folders.ts'
import { runScript } from './git-script.ts'
import type { Slot } from './slot.ts'

/** The clone borrows the mirror's objects, so making one costs only its checkout. */
const CHECK_OUT = `
  mirror=$1 in=$2 base=$3 files=$4
  (unset GIT_DIR GIT_WORK_TREE; git init --quiet --template= --object-format=sha1 --initial-branch=work)
  mkdir .git/info .git/hooks
  printf '%s/objects\\n' "$mirror" > .git/objects/info/alternates
  [ ! -f "$mirror/shallow" ] || cp "$mirror/shallow" .git/shallow
  git update-ref HEAD "$base"
  for bundle in "$in"/*.bundle; do [ ! -f "$bundle" ] || git bundle unbundle "$bundle"; done > .git/oxfleet-refs
  git reset --quiet --hard "$files"`

/** Turns a checkpoint's snapshot commit back into uncommitted files. Those that were added by force stay staged. */
const UNCOMMIT = `
  git ls-files -z --cached --ignored --exclude-standard > .git/oxfleet-paths
  git reset --quiet HEAD^
  git update-index --add --replace -z --stdin < .git/oxfleet-paths
  for stash in $(grep ' refs/oxfleet/stash/' .git/oxfleet-refs | sort -t / -k 4 -n | cut -d ' ' -f 1); do
    git stash store --quiet -m "$(git log -1 --format=%s "$stash")" "$stash"
  done`

/** A conflict is committed with its markers, so that it is an ordinary part of every checkpoint. */
const MERGE = `
  may_conflict=$1; shift
  while [ $# -gt 0 ]; do
    git merge --quiet --no-edit -m "Merge $1" "$2" > /dev/null || {
      [ -f .git/MERGE_HEAD ] || exit 1
      [ -n "$may_conflict" ] || {
        printf 'The work of "%s" conflicts with that of another dependency in:\\n' "$1" >&2
        git diff --name-only --diff-filter=U >&2
        exit 1
      }
      git diff -z --name-only --diff-filter=U
      git add --update
      git commit --quiet -m "Merge $1, with its conflicts unresolved"
    }
    shift 2
  done
  git rev-parse HEAD`

/** Where a child's own work begins. */
export type Start = Pick<CheckpointManifest, 'start' | 'conflicts'>

/** Makes the clone, from its checkpoint or its merged dependencies. */
export async function checkOut(
  slot: Slot,
  assignment: Assignment,
  download: (digest: string) => Promise<Buffer>,
  signal: AbortSignal,
): Promise<Start> {
  const { baseCommit, dependencies } = assignment
  const resumed = assignment.checkpoint?.manifest
  for (const [index, { bundle }] of (resumed ? [resumed] : dependencies).entries()) {
    if (bundle) await putFile(join(slot.folder, `in/${index}.bundle`), await download(bundle))
  }
  const start = resumed?.start ?? dependencies[0]?.commit ?? baseCommit
  await runScript(
    slot,
    'workspace_failed',
    resumed ? CHECK_OUT + UNCOMMIT : CHECK_OUT,
    [slot.inside.mirror, join(slot.inside.folder, 'in'), baseCommit, resumed?.snapshot ?? start],
    signal,
  )
  if (resumed || dependencies.length < 2) return { start, conflicts: resumed?.conflicts }
  const rest = dependencies.slice(1).flatMap(({ taskId, commit }) => [clip(oneLine(taskId), 100), commit])
  const output = await runScript(
    slot,
    'merge_conflict',
    MERGE,
    [assignment.isWriting ? 'yes' : '', ...rest],
    signal,
  )
  const paths = String(output).split('\0')
  return {
    start: paths.pop()?.trim() ?? start,
    conflicts: paths.length > 0 ? [...new Set(paths)] : undefined,
  }
}

const REWRITE = `
  export GIT_INDEX_FILE=.git/oxfleet-index
  git read-tree "$2"
  git diff-tree -r -z --name-only --no-renames --diff-filter=d "$1" "$2" | git checkout-index --force -z --stdin`

/** Writes the child's own files once more, in case `setup` has written over some. */
export async function rewriteOwnFiles(
  slot: Slot,
  { start, snapshot }: CheckpointManifest,
  signal: AbortSignal,
) {
  await runScript(slot, 'workspace_failed', REWRITE, [start, snapshot], signal)
}
