import { realpath, stat } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { entriesOf, findExecutables, foldersOnPath } from './executables.ts'
import type { Recipe } from './program-catalog.ts'

const HOMEBREW_PREFIXES = ['/opt/homebrew', '/home/linuxbrew/.linuxbrew']
const INTEL_MAC_HOMEBREW_PREFIX = '/usr/local'

/** Every usable installed copy, best first. */
export async function findInstalled(recipe: Recipe, env: NodeJS.ProcessEnv): Promise<string[]> {
  const homebrew =
    process.platform === 'darwin' ? [...HOMEBREW_PREFIXES, INTEL_MAC_HOMEBREW_PREFIX] : HOMEBREW_PREFIXES
  const folders = [...foldersOnPath(env), ...homebrew.map((prefix) => join(prefix, 'bin'))]
  if (recipe.name !== 'postgres') return findExecutables(folders, recipe.executables)

  const links = await findExecutables([...folders, ...(await postgresFolders(homebrew))], recipe.executables)
  const usable: string[] = []
  for (const path of new Set(await Promise.all(links.map((link) => realpath(link))))) {
    const companions = await findExecutables([dirname(path)], recipe.companions)
    if (companions.length < recipe.companions.length) continue
    // Root runs Postgres as another user, who cannot reach a copy inside root's home.
    if (process.getuid?.() === 0 && !(await isOpenToAll(path))) continue
    usable.push(path)
  }
  return usable
}

/** Distributions keep Postgres off PATH so that major versions can coexist. */
async function postgresFolders(homebrew: readonly string[]): Promise<string[]> {
  const versions = await Promise.all([
    entriesOf('/usr/lib/postgresql'),
    entriesOf('/usr', 'pgsql-'),
    entriesOf('/usr/lib', 'postgresql'),
    ...homebrew.map((prefix) => entriesOf(join(prefix, 'opt'), 'postgresql')),
  ])
  return [
    ...versions.flat().map((folder) => join(folder, 'bin')),
    ...(await entriesOf('/usr/libexec', 'postgresql')),
  ]
}

export async function isOpenToAll(path: string): Promise<boolean> {
  if (((await stat(path)).mode & 0o001) === 0) return false
  return dirname(path) === path || isOpenToAll(dirname(path))
}
