import { constants } from 'node:fs'
import { access, readdir, stat } from 'node:fs/promises'
import { delimiter, isAbsolute, join } from 'node:path'
import { ExecaError } from 'execa'
import { type ResidentName, residentName } from '../../shared/contracts/harnesses.ts'
import { messageOf, OxfleetError } from '../../shared/errors/errors.ts'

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

export async function findHarnesses(env: NodeJS.ProcessEnv): Promise<Map<ResidentName, string>> {
  const found = new Map<ResidentName, string>()
  for (const name of residentName.options) {
    const path = await findOnPath(name, env)
    if (path) found.set(name, path)
  }
  return found
}

/** A tool of the base system, which a service manager's narrow PATH may leave out. */
export async function systemTool(name: string): Promise<string> {
  const folders = ['/usr/bin', '/bin', '/usr/sbin', ...foldersOnPath(process.env)]
  const [path] = await findExecutables(folders, [name])
  if (!path) {
    throw new OxfleetError(
      'program_missing',
      `The ${name} command is missing: install coreutils and util-linux.`,
    )
  }
  return path
}

/** The entries of `parent` that start with `prefix`, highest version first; none when it cannot be read. */
export async function entriesOf(parent: string, prefix = ''): Promise<string[]> {
  const names = await readdir(parent).catch(() => [])
  return names
    .filter((name) => name.startsWith(prefix))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((name) => join(parent, name))
}

export function wasInterrupted(error: unknown): boolean {
  return error instanceof ExecaError && error.signal === 'SIGINT'
}

/** What a failed command last said, which is more use to a reader than its arguments. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof ExecaError)) return messageOf(error)
  return lastLines(String(error.stderr ?? ''), 4) || error.shortMessage
}

export function lastLines(text: string, count: number): string {
  return text
    .split('\n')
    .filter((line) => line.trim())
    .slice(-count)
    .join('\n')
}
