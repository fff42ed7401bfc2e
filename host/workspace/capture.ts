import { hasCode, OxfleetError } from '../../shared/errors/errors.ts'
import { REDACTED, Redactor } from '../../shared/text/redact.ts'
import type { Env } from '../sandbox/sandbox.ts'
import { runScript } from './git-script.ts'
import type { Slot } from './slot.ts'

/**
 * Brings a copy of the index up to date with the files, so a harness at work notices nothing. Needs `$start`.
 * Git would record a repository inside the clone as a bare commit id and lose its files, or refuse it. It looks inside any
 * folder that the index has an entry in, so then each such repository, unless it is a declared submodule, gets a placeholder.
 * Most of a checkpoint's cost is that of starting processes, so the usual case starts few.
 */
const STAGE_ALL = String.raw`
  export GIT_INDEX_FILE=.git/oxfleet-index
  unlock() { for lock; do [ ! -e "$lock" ] || rm -f "$lock"; done; }
  copy_index() {
    unlock "$GIT_INDEX_FILE.lock"
    cp -pf .git/index "$GIT_INDEX_FILE" 2> /dev/null || { rm -f "$GIT_INDEX_FILE"; git read-tree "$start"; }
  }
  list_added() { git diff-index --cached --no-renames --diff-filter=AT "$start"; }
  add_all() {
    if [ ! -f .git/oxfleet-submodules ]; then git add --all; return; fi
    { echo .; sed 's/^/:(exclude,literal)/' .git/oxfleet-submodules; } | git add --all --pathspec-from-file=-
  }
  copy_index
  added=' 160000 '
  if add_all 2> /dev/null; then added=$(list_added); fi
  case $added in *' 160000 '*)
    copy_index
    links=$(list_added | grep '^:[0-7]* 160000 ' | cut -f 2)
    [ -z "$links" ] || printf '%s\n' "$links" | while IFS= read -r path; do
      grep -qF "path = $path" .gitmodules 2> /dev/null || printf '0 %040d\t%s\n' 0 "$path"
    done | git update-index --index-info
    for depth in 1 2 3 4 5; do
      nested=$(git ls-files --others --exclude-standard | sed -n 's|/\("*\)$|/.oxfleet\1|p')
      [ -n "$nested" ] || break
      printf '%s\n' "$nested" | awk -v id="$start" '{ print "100644 " id "\t" $0 }' | git update-index --index-info
    done
    add_all
  esac`

/** Runs `command` in each submodule, with its `$path`, its git `$dir`, and the `$tree` that its files make now. */
const inSubmodules = (command: string) => `
  [ ! -f .git/oxfleet-submodules ] || while IFS= read -r path; do
    [ ! -e "./$path/.git" ] || (
      cd "./$path"
      dir=$(git rev-parse --absolute-git-dir)
      GIT_INDEX_FILE=$dir/oxfleet-index
      cp -p "$dir/index" "$GIT_INDEX_FILE"
      git add --all
      tree=$(git write-tree)
      ${command})
  done < .git/oxfleet-submodules`

const NOTE_FILES = `start=$1; ${STAGE_ALL}; ${inSubmodules('echo "$tree" > "$dir/oxfleet-base"')}; git write-tree`

const DIFF_SUBMODULES = inSubmodules(
  'git diff-tree -p --binary --ignore-submodules --src-prefix="a/$path/" --dst-prefix="b/$path/" "$(cat "$dir/oxfleet-base" || git rev-parse HEAD)" "$tree"',
)

/**
 * `$HIDDEN` has the harness's own secrets, one to a line. Text that the repository had already is none. Commits that hold
 * one are left out, and it is taken out of the files.
 */
const REDACT = String.raw`
  [ -z "$HIDDEN" ] || HIDDEN=$(printf '%s\n' "$HIDDEN" | while IFS= read -r text; do
    git grep -qF -e "$text" "$base" || printf '%s\n' "$text"
  done)
  redacted=no
  tells() { [ -n "$HIDDEN" ] && grep -aqF -e "$HIDDEN"; }
  redact() {
    awk 'BEGIN { n = split(ENVIRON["HIDDEN"], secrets, "\n") }
      { for (i = 1; i <= n; i++) while (at = index($0, secrets[i])) $0 = substr($0, 1, at - 1) "${REDACTED}" substr($0, at + length(secrets[i]))
        print }'
  }
  history_tells() { [ -n "$HIDDEN" ] && git log -p -m --text --no-textconv --no-ext-diff --format=raw "$start..$1" | tells; }
  if history_tells "$head"; then head=$start; fi
  [ -z "$HIDDEN" ] || {
    git diff-index --cached --no-renames --ignore-submodules --diff-filter=d "$start" | while read -r was mode old id kind path; do
      if printf %s "$path" | tells; then printf '0 %040d\t%s\n' 0 "$path"
      elif git cat-file blob "$id" | tells; then printf '%s %s\t%s\n' "$mode" "$(git cat-file blob "$id" | redact | git hash-object -w --stdin)" "$path"; fi
    done > .git/oxfleet-paths
    git update-index --index-info < .git/oxfleet-paths
    [ ! -s .git/oxfleet-paths ] || redacted=yes
  }`

/**
 * Git calls a file changed when its attributes would now store it otherwise, as with CRLF from before `eol` was set. This
 * takes back, in the index, each file that is byte for byte as checking out `$1` gives it, unless the attributes were changed.
 */
export const DROP_FALSE_CHANGES = String.raw`
  drop_false_changes() {
    modified=$(git -c core.quotePath=false diff-index --cached --no-renames --diff-filter=M "$1")
    if [ -z "$modified" ] || ! git diff-index --cached --quiet "$1" -- '*.gitattributes'; then return; fi
    printf '%s\n' "$modified" | while read -r was mode old id kind path; do
      if [ -f "./$path" ] && git cat-file --filters --path="$path" "$old" 2> /dev/null | cmp -s - "./$path"; then
        printf '%s %s\t%s\n' "$mode" "$old" "$path"
      fi
    done | git update-index --index-info
  }`

const CAPTURE = String.raw`
  base=$1 start=$2 before_setup=$3 after_setup=$4 known=$5 lease=$6 message=$7 since=$8 flatten=$9 rebasing=no
  head=$(git rev-parse --quiet --verify HEAD) || head=$start
  # Half a rebase lacks the commits that are still to come, so what is stored is the branch from before it.
  for began in .git/rebase-merge/orig-head .git/rebase-apply/orig-head; do
    [ ! -f $began ] || { read -r head < $began; rebasing=yes whole=$head; }
  done
  [ -z "$flatten" ] || head=$start
  # Whatever was done to the history, the files are kept, on top of where the child began.
  case "$start $known" in "$head "* | "$start $head "*) ;; *) git merge-base --is-ancestor "$start" "$head" || head=$start; esac
  # A retry that has merged a newer base has made none of what came with that.
  if [ "$start" != "$base" ] && git merge-base --is-ancestor "$start" "$base" && git merge-base --is-ancestor "$base" "$head"; then start=$base; fi
  ${STAGE_ALL}
  [ $rebasing = no ] || git read-tree "$whole"
  ${DROP_FALSE_CHANGES}
  [ -z "$message" ] || [ $rebasing = yes ] || drop_false_changes "$start"
  if [ -n "$after_setup" ]; then
    # Put back each path that setup changed and the harness then left alone.
    git diff-index --cached --name-only --no-renames "$after_setup" > .git/oxfleet-paths
    git diff-tree -r --no-renames "$after_setup" "$before_setup" |
      awk -F '\t' 'FILENAME == ARGV[1] { touched[$0]; next }
        !($2 in touched) { split($1, f, " "); print f[2], f[4] "\t" $2 }' .git/oxfleet-paths - |
      git update-index --index-info
  fi
  ${REDACT}
  tree=$(git write-tree) patch=none
  if [ -f .git/oxfleet-submodules ]; then
    { ${DIFF_SUBMODULES}; } > .git/oxfleet-patch
    [ ! -s .git/oxfleet-patch ] || patch=$(redact < .git/oxfleet-patch | git hash-object -w --stdin)
  fi
  if [ -n "$message" ]; then
    [ "$tree" = "$(git rev-parse "$head^{tree}")" ] || head=$(git commit-tree -p "$head" -m "$message" "$tree")
    unlock .git/index.lock .git/HEAD.lock .git/refs/heads/work.lock
    git update-ref HEAD "$head"
    mv "$GIT_INDEX_FILE" .git/index
  fi
  [ "$head $tree $patch $rebasing" != "$known" ] || exit 0
  snapshot=$(git commit-tree -p "$head" -m "Uncommitted files of lease $lease" "$tree")
  refs="$snapshot refs/oxfleet/checkpoint" tips=$snapshot n=0
  name() { refs=$(printf '%s\n%s refs/oxfleet/%s' "$refs" "$1" "$2") tips="$tips $1"; }
  [ ! -s .git/logs/refs/stash ] || for stash in $(cut -d ' ' -f 2 .git/logs/refs/stash); do
    if history_tells "$stash"; then continue; fi
    n=$((n + 1))
    name "$stash" "stash/$n"
  done
  if [ "$patch" != none ]; then
    holder=$(printf '100644 blob %s\tsubmodules.patch\n' "$patch" | git mktree)
    holder=$(git commit-tree -m 'Changes inside submodules' "$holder")
    name "$holder" submodules
  fi
  echo "$start $head $tree $snapshot $patch $redacted $rebasing"
  # With the last snapshot as a parent, git leaves out what that has, and stores a changed file as its difference.
  if [ -n "$since" ]; then tips="$(git commit-tree -p "$snapshot" -p "$since" -m Both "$tree") $tips ^$since"
  else printf '# v2 git bundle\n-%s\n' "$base"; fi
  printf '%s\n\n' "$refs"
  printf '%s\n' $tips "^$base" | git pack-objects --quiet --revs --thin --delta-base-offset --stdout`

/** What `setup` wrote is not the child's work, even where nothing ignores it. */
export interface SetupEffect {
  before: string
  after: string
}

/** The tree that the clone's files make now. */
export async function noteFiles(slot: Slot, start: string, signal: AbortSignal): Promise<string> {
  return String(await runScript(slot, 'workspace_failed', NOTE_FILES, [start], signal)).trim()
}

export interface Files {
  start: string
  head: string
  tree: string
  snapshot: string
  submodulePatch: string | undefined
  isRedacted: true | undefined
  wasRebasing: true | undefined
  bundle: Buffer
  /** Whether `bundle` has only what is new since the request's `since`. */
  isChange: boolean
}

export interface CaptureRequest {
  base: string
  start: string
  setup: SetupEffect | undefined
  leaseId: string
  /** The secrets that the harness was given. No others may be in its git's reach. */
  secrets: Env
  /** The last capture. When nothing has changed since, there is no new one. */
  known: Pick<Files, 'head' | 'tree' | 'submodulePatch' | 'wasRebasing'> | undefined
  /** The snapshot of an earlier capture, whose objects may be left out. */
  since?: string | undefined
  /** With a message, what is uncommitted is committed first. */
  message?: string | undefined
}

/** The workspace's difference from its base commit: commits, stashes and uncommitted files, less what git ignores. */
export async function captureFiles(
  slot: Slot,
  request: CaptureRequest,
  signal: AbortSignal,
): Promise<Files | undefined> {
  const { base, start, setup, known, leaseId, since = '', message = '' } = request
  const args = [
    base,
    start,
    setup?.before ?? '',
    setup?.after ?? '',
    known
      ? `${known.head} ${known.tree} ${known.submodulePatch ?? 'none'} ${known.wasRebasing ? 'yes' : 'no'}`
      : '',
    leaseId,
    message,
  ]
  const env = { HIDDEN: new Redactor(Object.values(request.secrets)).forms.join('\n') }
  const capture = (since: string, flatten: string) =>
    runScript(slot, 'checkpoint_failed', CAPTURE, [...args, since, flatten], signal, env)
  // The harness may have pruned what the last capture was made of. And a large file that was committed and then
  // deleted is still in the history, which the files can do without.
  const output = await capture(since, '').catch((error) =>
    (since || message) && hasCode(error, 'checkpoint_failed')
      ? capture('', message && 'yes')
      : Promise.reject(error),
  )
  if (output.length === 0 && known) return undefined
  const [line, began, head, tree, snapshot, submodulePatch, redacted, rebasing] =
    /^([0-9a-f]{40}) ([0-9a-f]{40}) ([0-9a-f]{40}) ([0-9a-f]{40}) (?:none|([0-9a-f]{40})) (yes|no) (yes|no)\n/.exec(
      output.toString('latin1', 0, 213),
    ) ?? []
  if (!line || !began || !head || !tree || !snapshot) {
    throw new OxfleetError('checkpoint_failed', 'git did not name its commits')
  }
  const bundle = output.subarray(line.length)
  const isChange = !/^# v\d git bundle\n/.test(bundle.toString('latin1', 0, 20))
  if (isChange && !since) throw new OxfleetError('checkpoint_failed', 'git made no bundle')
  return {
    start: began,
    head,
    tree,
    snapshot,
    submodulePatch,
    isRedacted: redacted === 'yes' || undefined,
    wasRebasing: rebasing === 'yes' || undefined,
    bundle,
    isChange,
  }
}
