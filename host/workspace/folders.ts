import { chmodSync, mkdirSync, readdirSync, rmSync } from 'node:fs'
import { chmod, chown, mkdir, rm, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { execa } from 'execa'
import type { Owner } from '../sandbox/sandbox.ts'

// Modes are set outright, because harnesses may run as another user and our umask may shut that user out.

export async function makeFolder(path: string, owner?: Owner): Promise<void> {
  await mkdir(path, { recursive: true })
  await chmod(path, 0o755)
  if (owner) await chown(path, owner.uid, owner.gid)
}

export async function putFile(path: string, content: string | Uint8Array, mode = 0o644): Promise<void> {
  await writeFile(path, content)
  await chmod(path, mode)
}

export async function removeFolder(path: string): Promise<void> {
  const remove = () => rm(path, { recursive: true, force: true, maxRetries: 3 })
  await remove().catch(async () => {
    // Read-only folders, such as Go's module cache, stop anybody but root.
    await execa('chmod', ['-R', 'u+rwX', path], { reject: false })
    await remove()
  })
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
