import { OxfleetError } from '../../shared/errors.ts'
import { runScript } from './git-script.ts'
import type { Slot } from './slot.ts'

/** Works on a copy of the index and moves no branch, so a harness at work notices nothing. */
const CAPTURE = `
  base=$1 start=$2 setup=$3 known=$4 lease=$5 message=$6
  export GIT_INDEX_FILE=.git/oxfleet-index
  rm -f "$GIT_INDEX_FILE" "$GIT_INDEX_FILE.lock"
  head=$(git rev-parse --quiet --verify HEAD) || head=$start
  # Whatever was done to the history, the files are kept, on top of where the child began.
  [ "$head" = "$start" ] || git merge-base --is-ancestor "$start" "$head" || head=$start
  cp -p .git/index "$GIT_INDEX_FILE" 2> /dev/null || git read-tree "$head"
  git add --all
  if [ -n "$setup" ]; then
    # Put back each path that setup changed and the harness then left alone.
    git diff-index --cached --name-only --no-renames "$setup" > .git/oxfleet-paths
    git diff-tree -r --no-renames "$setup" "$start" |
      awk -F '\\t' 'FILENAME != "-" { touched[$0]; next } !($2 in touched) { split($1, f, " "); print f[2], f[4] "\\t" $2 }' .git/oxfleet-paths - |
      git update-index --index-info
  fi
  tree=$(git write-tree)
  if [ -n "$message" ]; then
    [ "$tree" = "$(git rev-parse "$head^{tree}")" ] || head=$(git commit-tree -p "$head" -m "$message" "$tree")
    rm -f .git/index.lock .git/HEAD.lock .git/refs/heads/work.lock
    git update-ref HEAD "$head"
    mv "$GIT_INDEX_FILE" .git/index
  fi
  [ "$head $tree" != "$known" ] || exit 0
  snapshot=$(git commit-tree -p "$head" -m "Uncommitted files of lease $lease" "$tree")
  git update-ref refs/oxfleet/checkpoint "$snapshot"
  echo "$head $tree $snapshot"
  git bundle create --quiet - refs/oxfleet/checkpoint "^$base"
  git update-ref -d refs/oxfleet/checkpoint`

export interface Files {
  head: string
  tree: string
  snapshot: string
  bundle: Buffer
}

export interface CaptureRequest {
  base: string
  start: string
  setupTree: string | undefined
  leaseId: string
  /** The last capture. When nothing has changed since, there is no new one. */
  known: Pick<Files, 'head' | 'tree'> | undefined
  /** With a message, what is uncommitted is committed first. */
  message?: string | undefined
}

/** The workspace's difference from its base commit, commits and uncommitted files alike, less what git ignores. */
export async function captureFiles(
  slot: Slot,
  request: CaptureRequest,
  signal: AbortSignal,
): Promise<Files | undefined> {
  const { base, start, setupTree = '', known, leaseId, message = '' } = request
  const args = [base, start, setupTree, known ? `${known.head} ${known.tree}` : '', leaseId, message]
  const output = await runScript(slot, 'checkpoint_failed', CAPTURE, args, signal)
  if (output.length === 0 && known) return undefined
  const [line, head, tree, snapshot] =
    /^([0-9a-f]{40}) ([0-9a-f]{40}) ([0-9a-f]{40})\n/.exec(output.toString('latin1', 0, 123)) ?? []
  if (!line || !head || !tree || !snapshot)
    throw new OxfleetError('checkpoint_failed', 'git did not name its commits')
  return { head, tree, snapshot, bundle: output.subarray(line.length) }
}
