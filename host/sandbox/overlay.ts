import { mkdirSync, symlinkSync } from 'node:fs'
import { link, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { captureProgram } from '../../shared/launch/run-program.ts'
import { makeFolder, removeFolder } from './folders.ts'
import { systemTool } from './namespaces.ts'

/** The folders of a computer that lie over its original's. They hold only what it has changed. */
export const OVERLAID = ['workspace', 'home']

/**
 * Without `redirect_dir`, renaming a folder of the original fails, and with it `git mv`. The kernel allows that option to root
 * alone. Without `index`, a write would split a file's hard links.
 * Without `volatile`, closing one computer would wait for all that any has written to reach the disk.
 */
const MOUNT = OVERLAID.map(
  (name) =>
    `mount -nt overlay -o redirect_dir=on,index=on,volatile,lowerdir=overlay/original/${name},upperdir=${name},workdir=overlay/${name} overlay ${name}`,
).join('\n')

const COPY_WORKSPACE = `
  mount -nt overlay -o ro,redirect_dir=on,lowerdir=workspace:overlay/original/workspace overlay workspace
  cp -a workspace "$1"`

const TRIAL = `
  fs.renameSync('workspace/old', 'workspace/new')
  fs.appendFileSync('home/file', 'More')
  assert.equal(fs.readFileSync('home/link', 'utf8'), 'More')`

/** The mounts are in a namespace of their own, so none outlasts its program. Their paths are relative, which saves escaping them. */
const apart = (folder: string, script: string): string[] => [
  ...[systemTool('unshare'), '--mount', '--propagation=slave', `--wd=${folder}`],
  ...['/bin/sh', '-ec', script, 'sh'],
]

const run = (argv: string[]) => captureProgram({ argv, env: { PATH: '/usr/bin:/bin' }, cwd: '/' })

/** Gives the start of a command line whose program finds the files of `original` in `folder`. */
export function layOver(original: string, folder: string): string[] {
  for (const name of OVERLAID) mkdirSync(join(folder, 'overlay', name), { recursive: true, mode: 0o700 })
  symlinkSync(original, join(folder, 'overlay/original'))
  return apart(folder, `${MOUNT}\nexec "$@"`)
}

/** Copies the whole workspace of a computer that has been closed, and says whether it could. */
export async function copyOverlaid(folder: string, to: string): Promise<boolean> {
  return (await run([...apart(folder, COPY_WORKSPACE), to])).exitCode === 0
}

/** Some file systems take the options and do not keep them, so they are tried, in `scratch`. */
export async function canOverlay(scratch: string): Promise<boolean> {
  if (process.getuid?.() !== 0) return false
  const [original, folder] = [join(scratch, 'original'), join(scratch, 'computer')]
  try {
    for (const name of OVERLAID) {
      await makeFolder(join(original, name, 'old'))
      await makeFolder(join(folder, name))
    }
    await writeFile(join(original, 'home/file'), '')
    await link(join(original, 'home/file'), join(original, 'home/link'))
    return (
      (await run([...layOver(original, folder), process.execPath, '--eval', TRIAL]).catch(() => undefined))
        ?.exitCode === 0
    )
  } finally {
    await removeFolder(scratch)
  }
}
