import { join } from 'node:path'
import type { Assignment, CheckpointManifest } from '../../shared/contracts/host-protocol.ts'
import { clip, oneLine } from '../../shared/text.ts'
import { putFile } from './folders.ts'
import { runScript } from './git-script.ts'
import type { Slot } from './slot.ts'

/** The clone borrows the mirror's objects, so making one costs only its checkout. */
const CHECK_OUT = `
  mirror=$1 in=$2 base=$3 start=$4
  (unset GIT_DIR GIT_WORK_TREE; git init --quiet --template= --object-format=sha1 --initial-branch=work)
  mkdir .git/info .git/hooks
  printf '%s/objects\\n' "$mirror" > .git/objects/info/alternates
  [ ! -f "$mirror/shallow" ] || cp "$mirror/shallow" .git/shallow
  git update-ref HEAD "$base"
  for bundle in "$in"/*.bundle; do [ ! -f "$bundle" ] || git bundle unbundle "$bundle" > /dev/null; done
  git reset --quiet --hard "$start"`

const MERGE = `
  while [ $# -gt 0 ]; do
    git merge --quiet --no-edit -m "Merge $1" "$2" > /dev/null || {
      printf 'The work of "%s" conflicts with that of another dependency in:\\n' "$1" >&2
      git diff --name-only --diff-filter=U >&2
      exit 1
    }
    shift 2
  done
  git rev-parse HEAD`

/** Makes the clone, with the child's dependencies merged in, and gives the commit at which its own work starts. */
export async function checkOut(
  slot: Slot,
  assignment: Assignment,
  download: (digest: string) => Promise<Buffer>,
  signal: AbortSignal,
) {
  const { baseCommit, dependencies } = assignment
  const resumed = assignment.checkpoint?.manifest
  for (const [index, { bundle }] of (resumed ? [resumed] : dependencies).entries()) {
    await putFile(join(slot.folder, `in/${index}.bundle`), await download(bundle))
  }
  const start = resumed?.start ?? dependencies[0]?.commit ?? baseCommit
  await runScript(
    slot,
    'workspace_failed',
    CHECK_OUT,
    [slot.inside.mirror, join(slot.inside.folder, 'in'), baseCommit, start],
    signal,
  )
  if (resumed || dependencies.length < 2) return start
  const rest = dependencies.slice(1).flatMap(({ taskId, commit }) => [clip(oneLine(taskId), 100), commit])
  return String(await runScript(slot, 'merge_conflict', MERGE, rest, signal)).trim()
}

const NOTE_FILES = `
  export GIT_INDEX_FILE=.git/oxfleet-index
  cp -p .git/index "$GIT_INDEX_FILE"
  git add --all
  git write-tree
  rm "$GIT_INDEX_FILE"`

/** The tree as `setup` left it. What setup wrote is not the child's work, even where nothing ignores it. */
export async function noteSetupFiles(slot: Slot, signal: AbortSignal): Promise<string> {
  return String(await runScript(slot, 'workspace_failed', NOTE_FILES, [], signal)).trim()
}

/** Only the paths that the child changed are written, so what `setup` did to the others stays. */
const RESTORE = `
  start=$1 head=$2 snapshot=$3
  git diff-tree -r -z --name-only --no-renames "$start" "$snapshot" > .git/oxfleet-paths
  if [ -s .git/oxfleet-paths ]; then
    git --literal-pathspecs restore --source="$snapshot" --staged --worktree --pathspec-from-file=.git/oxfleet-paths --pathspec-file-nul
  fi
  rm .git/oxfleet-paths
  git reset --quiet "$head"`

/** Brings back a checkpoint's commits, and its uncommitted files as uncommitted. */
export async function restoreFiles(
  slot: Slot,
  { start, head, snapshot }: CheckpointManifest,
  signal: AbortSignal,
) {
  await runScript(slot, 'workspace_failed', RESTORE, [start, head, snapshot], signal)
}
