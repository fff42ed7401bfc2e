import { dirname, join } from 'node:path'
import { z } from 'zod'
import type { CheckpointManifest } from '../../shared/contracts/host-protocol.ts'
import { parseJson } from '../../shared/contracts/parse.ts'
import {
  followCommands,
  isMixedManifest,
  listChangedChecks,
  withBaseChecks,
} from '../../shared/lifecycle/checks.ts'
import { putFile } from '../sandbox/folders.ts'
import { runScript } from './git-script.ts'
import type { Slot } from './slot.ts'

const LIST_CHANGES = 'git diff-tree -r -z --no-renames --name-status "$1" "$2"'
const DESCRIBE_BASE = String.raw`
  git -c core.quotePath=false ls-tree -r -d --name-only "$1"
  for name in package.json Makefile; do printf '\0'; git cat-file blob "$1:$name" 2> /dev/null || :; done`
/** A new file among the tests that declares none is there to be loaded, and can change what the others check. */
const LIST_HELPERS = `
  head=$1; shift
  git --literal-pathspecs grep -z -L -E '(^|[^.[:alnum:]_])(test|it|describe|tape)[.( ]|def test' "$head" -- "$@" || :`
const SHOW = 'git cat-file blob "$1" 2> /dev/null || :'

/** `$2` is a folder with the paths to restore and to remove, and with the manifests to put in place. */
const SWAP = `
  start=$1 in=$2; shift 2
  [ ! -s "$in/remove" ] || git --literal-pathspecs rm --quiet --force --pathspec-from-file="$in/remove" --pathspec-file-nul
  [ ! -s "$in/restore" ] || git --literal-pathspecs checkout "$start" --pathspec-from-file="$in/restore" --pathspec-file-nul
  n=0
  for path; do rm -f "./$path"; mkdir -p "$(dirname "./$path")"; cat "$in/manifest-$n" > "./$path"; n=$((n + 1)); done`

const byName = z.record(z.string(), z.string())
const packageFile = z.object({ scripts: byName, main: z.string(), bin: z.string().or(byName) }).partial()

export interface BaseChecks {
  /** The tests and settings that the change alters. */
  files: string[]
  /** Puts the base's versions into the clone, which is at the change. */
  swapIn(): Promise<void>
}

/** `kind` is git's letter, such as A for added and D for deleted. */
export async function listChanges(slot: Slot, from: string, to: string, signal: AbortSignal) {
  const listed = String(await runScript(slot, 'workspace_failed', LIST_CHANGES, [from, to], signal))
  return [...listed.matchAll(/(\w)\0([^\0]*)\0/g)].map(([, kind, path = '']) => ({ kind, path }))
}

/** Undefined when the change leaves the checks as they were, or only adds tests. */
export async function findBaseChecks(
  slot: Slot,
  { start, head, conflicts = [] }: Pick<CheckpointManifest, 'start' | 'head' | 'conflicts'>,
  validate: readonly string[],
  signal: AbortSignal,
): Promise<BaseChecks | undefined> {
  const git = async (script: string, ...args: string[]) =>
    String(await runScript(slot, 'workspace_failed', script, args, signal))
  // The base's version of a file that conflicted has markers in it, and could pass nothing.
  const changes = (await listChanges(slot, start, head, signal))
    .map(({ kind, path }) => ({ path, isAdded: kind === 'A' }))
    .filter(({ path }) => !conflicts.includes(path))
  const [folders = '', manifest = '', makefile = ''] = (await git(DESCRIBE_BASE, start)).split('\0')
  const { scripts = {}, main = [], bin = {} } = packageFile.safeParse(parseJson(manifest)).data ?? {}
  const entries = [main, typeof bin === 'string' ? bin : Object.values(bin)].flat()
  const commands = followCommands(validate, scripts, makefile)
  const baseFolders = new Set(folders.split('\n'))
  const { restore, addedSettings, addedTests } = listChangedChecks(changes, commands, baseFolders, entries)

  const manifests = new Map<string, string>()
  for (const { path, isAdded } of changes.filter(({ path }) => isMixedManifest(path))) {
    if (isAdded && path.includes('/') && !baseFolders.has(dirname(path))) continue
    const mixed = withBaseChecks(
      path,
      await git(SHOW, `${start}:${path}`),
      await git(SHOW, `${head}:${path}`),
    )
    if (mixed !== undefined) manifests.set(path, mixed)
  }
  const code = addedTests.filter((path) => /\.([cm]?[jt]sx?|py|rb)$/.test(path)).slice(0, 500)
  const helpers = code.length > 0 ? (await git(LIST_HELPERS, head, ...code)).split('\0').filter(Boolean) : []
  const files = [
    ...restore,
    ...addedSettings,
    ...helpers.map((name) => name.slice(head.length + 1)),
    ...manifests.keys(),
  ]
  if (files.length === 0) return undefined

  async function swapIn(): Promise<void> {
    const give = (name: string, content: string) => putFile(join(slot.folder, 'given', name), content)
    await give('restore', restore.join('\0'))
    await give('remove', [...new Set([...addedSettings, ...addedTests])].join('\0'))
    for (const [n, content] of [...manifests.values()].entries()) await give(`manifest-${n}`, content)
    await git(SWAP, start, slot.computer.paths.given, ...manifests.keys())
  }
  return { files, swapIn }
}
