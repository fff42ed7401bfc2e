import { join } from 'node:path'
import type { Assignment, Extras } from '../../shared/contracts/host-protocol.ts'
import { unlessCode } from '../../shared/errors/errors.ts'
import { shellQuote } from '../../shared/text/text.ts'
import { putFile } from '../sandbox/folders.ts'
import { runScript } from './git-script.ts'
import type { Slot } from './slot.ts'

/** Gives the base its names as a branch, so that `git diff main...HEAD` works. */
export const NAME_BASE = `
  [ -z "$branch" ] || [ -f "$mirror/refs/tags/$branch" ] || { git update-ref --stdin && echo "ref: refs/remotes/origin/$branch" > .git/refs/remotes/origin/HEAD; } 2> /dev/null <<END || :
update refs/heads/$branch $base
update refs/remotes/origin/$branch $base
END`

/** The base's branch, or nothing for a commit, and for a name that would clash with `work`, which the clone is on. */
export function branchOf({ baseRef }: Assignment): string {
  const name = baseRef.replace(/^(refs\/heads\/|(refs\/remotes\/)?origin\/)/, '')
  return /^(HEAD|work(\/.*)?|refs\/.*|[0-9a-f]{7,40})$|[\s~^:@]/.test(name) ? '' : name
}

/** A clone borrows the mirror's objects, so making one costs only its checkout. So does each submodule. */
const CLONE = String.raw`
  mirror=$1 in=$2 commit=$3 base=$4 branch=$5; shift 5
  borrow() {
    (unset GIT_DIR GIT_WORK_TREE; git init --quiet --template= --object-format=sha1 --initial-branch=work)
    mkdir .git/info .git/hooks
    printf '%s/objects\n' "$mirror" > .git/objects/info/alternates
    [ ! -f "$mirror/shallow" ] || cp "$mirror/shallow" .git/shallow
  }
  borrow
  for tag in "$mirror"/refs/tags/*; do
    [ ! -e "$tag" ] || (unset GIT_WORK_TREE; GIT_DIR=$mirror git show-ref --tags > .git/packed-refs) || :
    break
  done
  if [ -f "$in/lfs-attributes" ]; then
    cp "$in/lfs-attributes" .git/info/attributes
    cp "$in/lfs-filter" .git/oxfleet-lfs
    for way in smudge clean; do git config "filter.oxfleet-lfs.$way" "sh .git/oxfleet-lfs $way %f"; done
  fi
  git reset --quiet --hard "$commit"
  ${NAME_BASE}
  while [ $# -gt 0 ]; do
    mkdir -p "./$1"
    (cd "./$1"; borrow; git checkout --quiet --detach "$2"; echo "$2" > .git/oxfleet-base)
    printf '%s\n' "$1" >> .git/oxfleet-submodules
    shift 2
  done`

/**
 * Stands in for git-lfs, which a host need not have. A file that is as its pointer says goes back to being that pointer. One
 * that was changed is stored whole, so it is kept, though it cannot be published.
 */
const lfsFilter = (mirror: string, base: string): string => String.raw`
store=${shellQuote(join(mirror, 'lfs'))} given=$(mktemp)
trap 'rm -f "$given"' EXIT
cat > "$given"
object() { echo "$store/$(head -c 1024 | LC_ALL=C sed -n 's/^oid sha256:\([0-9a-f]*\)$/\1/p')"; }
if [ "$1" = smudge ]; then
  file=$(object < "$given")
  if [ -f "$file" ]; then cat "$file"; exit; fi
else
  for pointer in "${base}:$2" "HEAD:$2"; do
    if cmp -s "$given" "$(git cat-file blob "$pointer" 2> /dev/null | object)"; then git cat-file blob "$pointer"; exit; fi
  done
fi
cat "$given"
`

const toPattern = (path: string): string =>
  `"/${path
    .replace(/[[*?\\]/g, '\\$&')
    .replace(/["\\]/g, '\\$&')
    .replaceAll('\n', '\\n')}"`

/** Makes the clone at the commit where setup runs, with its submodules and Git LFS files. */
export async function cloneBase(
  slot: Slot,
  assignment: Assignment,
  { submodules, lfs }: Extras,
  signal: AbortSignal,
): Promise<void> {
  const { setupCommit, baseCommit } = assignment
  const { given, mirror } = slot.computer.paths
  if (lfs) {
    // The machine's own git-lfs would keep a new object where no checkpoint looks.
    const lines = ['* !filter', ...lfs.map(({ path }) => `${toPattern(path)} filter=oxfleet-lfs`)]
    await putFile(join(slot.folder, 'given/lfs-attributes'), `${lines.join('\n')}\n`)
    await putFile(join(slot.folder, 'given/lfs-filter'), lfsFilter(mirror, baseCommit))
  }
  const args = [
    mirror,
    given,
    setupCommit,
    baseCommit,
    branchOf(assignment),
    ...submodules.flatMap(({ path, commit }) => [path, commit]),
  ]
  await runScript(slot, 'workspace_failed', CLONE, args, signal)
}

/**
 * Git reads a file again on every look if it has been copied, or was written in the same second as the index. For a large index, that
 * second is waited out.
 */
const REFRESH = `
  [ -z "$(find .git/index -size +200k -newermt '1 second ago')" ] || sleep 1
  git update-index -q --refresh --force-write-index`

export async function refreshIndex(slot: Slot, signal: AbortSignal): Promise<void> {
  await runScript(slot, 'workspace_failed', REFRESH, [], signal).catch(unlessCode('workspace_failed'))
}
