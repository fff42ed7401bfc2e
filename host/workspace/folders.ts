import { chmodSync, chownSync, lstatSync, mkdirSync, readdirSync, rmSync } from 'node:fs'
import { chmod, mkdir, writeFile } from 'node:fs/promises'
import { dirname, join, resolve } from 'node:path'
import { execa } from 'execa'
import { captureProgram } from '../../shared/launch/capture-program.ts'
import type { Owner } from '../sandbox/sandbox.ts'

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

export async function moveFolder(from: string, to: string): Promise<void> {
  await mkdir(dirname(to), { recursive: true })
  await chmod(from, 0o755)
  await execa('mv', [from, to])
}

/**
 * Makes `root/dispatch/kind/name`. A dispatch's folder lasts while a slot or a server is in it, since a shared
 * server has it mounted. This and `leaveDispatchFolder` are synchronous, so that neither can cut into the other.
 */
export function enterDispatchFolder(
  root: string,
  dispatchId: string,
  kind: 'slots' | 'servers',
  name: string,
): string {
  const folder = join(root, dispatchId, kind, name)
  for (const path of [
    root,
    join(root, dispatchId),
    join(root, dispatchId, 'slots'),
    join(root, dispatchId, 'servers'),
    folder,
  ]) {
    mkdirSync(path, { recursive: true })
    chmodSync(path, 0o755)
  }
  return folder
}

export async function leaveDispatchFolder(folder: string): Promise<void> {
  await removeFolder(folder)
  const dispatch = dirname(dirname(folder))
  const isEmpty = (kind: string) => {
    try {
      return readdirSync(join(dispatch, kind)).length === 0
    } catch {
      return true
    }
  }
  if (isEmpty('slots') && isEmpty('servers')) rmSync(dispatch, { recursive: true, force: true })
}
