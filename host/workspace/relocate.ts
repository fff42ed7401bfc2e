import { chmod, lchown, lstat, readFile, readlink, rm, symlink, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { execa } from 'execa'

// These run outside the sandbox, on folders in which nothing is running. Neither grep nor find follows a link.

const split = (listed: string): string[] => listed.split('\0').filter(Boolean)

/** The files below `folder` that have any of `texts`. */
export async function findFilesWith(folder: string, texts: readonly string[]): Promise<string[]> {
  if (texts.length === 0) return []
  const options = { cwd: folder, input: texts.join('\n'), env: { LC_ALL: 'C' }, reject: false }
  const found = await execa('grep', ['-rlF', '--null', '-D', 'skip', '-f', '-', '.'], options)
  if (found.exitCode !== 0 && found.exitCode !== 1) throw found
  return split(found.stdout)
}

export const findLinksInto = async (folder: string, target: string): Promise<string[]> =>
  split(
    (
      await execa(
        'find',
        ['.', '-type', 'l', '-lname', `${target.replace(/[[*?\\]/g, '\\$&')}*`, '-print0'],
        { cwd: folder },
      )
    ).stdout,
  )

/** Each replacement has the length of what it replaces, so a binary file stays whole. */
export async function overwrite(path: string, replacements: readonly [string, string][]): Promise<void> {
  const [content, { mode }] = await Promise.all([readFile(path), lstat(path)])
  for (const [from, to] of replacements) {
    for (let at = content.indexOf(from); at !== -1; at = content.indexOf(from, at + 1)) content.write(to, at)
  }
  await chmod(path, 0o600)
  await writeFile(path, content)
  await chmod(path, mode)
}

/** Where installed programs have noted the folder in which they were set up. */
export interface Traces {
  path: string
  files: readonly string[]
  links: readonly string[]
}

/** Points the traces in a copy at `path`, which is as long as the one that they have. */
export async function relocate(copy: string, traces: Traces, path: string): Promise<void> {
  for (const file of traces.files) await overwrite(join(copy, file), [[traces.path, path]])
  for (const link of traces.links.map((name) => join(copy, name))) {
    const [target, { uid, gid }] = await Promise.all([readlink(link), lstat(link)])
    await rm(link)
    await symlink(path + target.slice(traces.path.length), link)
    await lchown(link, uid, gid)
  }
}
