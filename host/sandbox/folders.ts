import { chmodSync, chownSync, lstatSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { chmod, writeFile } from 'node:fs/promises'
import { dirname, join, resolve } from 'node:path'
import { execa } from 'execa'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { captureProgram } from '../../shared/launch/run-program.ts'
import { type Owner, type Sandbox, WRITABLE } from './sandbox.ts'

// Modes are set outright, because harnesses may run as another user and our umask may shut that user out.

export async function makeFolder(path: string, owner?: Owner): Promise<void> {
  // Each of these costs less than handing it to another thread would.
  mkdirSync(path, { recursive: true })
  chmodSync(path, 0o755)
  if (owner) chownSync(path, owner.uid, owner.gid)
}

export async function putFile(path: string, content: string | Uint8Array, mode = 0o644): Promise<void> {
  await writeFile(path, content)
  await chmod(path, mode)
}

/** Read-only folders, such as Go's module cache, stop anybody but root. */
const REMOVE = 'rm -rf "$1" 2> /dev/null || { chmod -R u+rwX "$1"; rm -rf "$1"; }'

/** Node's own way takes several times the CPU. */
export async function removeFolder(path: string): Promise<void> {
  if (!lstatSync(path, { throwIfNoEntry: false })) return
  const start = {
    argv: ['/bin/sh', '-c', REMOVE, 'sh', resolve(path)],
    env: { PATH: process.env.PATH },
    cwd: '/',
  }
  const { exitCode, said } = await captureProgram(start, { saidLength: 1000 })
  if (exitCode !== 0) throw new Error(`${path} could not be removed: ${said}`)
}

/** Into a folder that exists. A file system that can, such as XFS or Btrfs, shares the files' blocks. */
export async function copyFolder(from: string, to: string): Promise<void> {
  if (readdirSync(from).length === 0) return
  const start = {
    argv: ['cp', '-a', '--reflink=auto', `${from}/.`, to],
    env: { PATH: process.env.PATH },
    cwd: '/',
  }
  const { exitCode, said } = await captureProgram(start, { saidLength: 1000 })
  if (exitCode !== 0)
    throw new OxfleetError('workspace_failed', `The result of setup could not be copied: ${said}`)
}

export async function moveFolder(from: string, to: string): Promise<void> {
  await chmod(from, 0o755)
  await execa('mv', [from, to])
}

/** Makes a folder in the sandbox's root. */
export async function makeWorkFolder(folder: string): Promise<void> {
  await makeFolder(dirname(folder))
  await makeFolder(folder)
}

/** `homeFiles` are by their path in the home. */
export async function makeComputerFolders(
  folder: string,
  { owner, homeFiles }: Pick<Sandbox, 'owner' | 'homeFiles'>,
): Promise<void> {
  await makeWorkFolder(folder)
  await makeFolder(join(folder, 'given'))
  for (const name of WRITABLE) await makeFolder(join(folder, name), owner)
  for (const [name, content] of Object.entries(homeFiles)) {
    const steps = name.split('/')
    for (let depth = 1; depth < steps.length; depth++)
      await makeFolder(join(folder, 'home', ...steps.slice(0, depth)), owner)
    writeFileSync(join(folder, 'home', name), content)
    if (owner) chownSync(join(folder, 'home', name), owner.uid, owner.gid)
  }
}
