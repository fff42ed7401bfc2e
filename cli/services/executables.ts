import { constants } from 'node:fs'
import { access, readdir, stat } from 'node:fs/promises'
import { delimiter, isAbsolute, join } from 'node:path'

export async function isExecutable(path: string): Promise<boolean> {
  try {
    await access(path, constants.X_OK)
    return (await stat(path)).isFile()
  } catch {
    return false
  }
}

/** Relative entries are left out: they would run whatever the current repository holds. */
export function foldersOnPath(env: NodeJS.ProcessEnv): string[] {
  return (env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder))
}

export async function findExecutables(
  folders: readonly string[],
  names: readonly string[],
): Promise<string[]> {
  const paths = names.flatMap((name) => folders.map((folder) => join(folder, name)))
  const found = await Promise.all(paths.map(isExecutable))
  return paths.filter((_, index) => found[index])
}

export async function findOnPath(name: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  return (await findExecutables(foldersOnPath(env), [name]))[0]
}

/** The entries of `parent` that start with `prefix`, highest version first; none when it cannot be read. */
export async function entriesOf(parent: string, prefix = ''): Promise<string[]> {
  const names = await readdir(parent).catch(() => [])
  return names
    .filter((name) => name.startsWith(prefix))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((name) => join(parent, name))
}
