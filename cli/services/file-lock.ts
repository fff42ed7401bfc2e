import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, constants, openSync } from 'node:fs'
import { codeOf, OxfleetError } from '../../shared/errors/errors.ts'
import { systemTool } from './executables.ts'

const DARWIN_O_EXLOCK = 0x20
const FLOCK_BUSY = 1

/**
 * A descriptor that holds the kernel's exclusive lock on the file, or undefined when another holds it.
 * Closing it releases the lock, and so does any death of this process, so no lock is ever stale.
 */
export async function tryLockFile(path: string): Promise<number | undefined> {
  const flags = constants.O_RDWR | constants.O_CREAT
  if (process.platform === 'darwin') {
    try {
      return openSync(path, flags | constants.O_NONBLOCK | DARWIN_O_EXLOCK, 0o600)
    } catch (error) {
      if (codeOf(error) === 'EAGAIN') return undefined
      throw error
    }
  }
  const fd = openSync(path, flags, 0o600)
  let isLocked = false
  try {
    isLocked = await flock(fd, path)
    return isLocked ? fd : undefined
  } finally {
    if (!isLocked) closeSync(fd)
  }
}

/** Node has no flock(2). The lock belongs to the open file, so it stays ours after the command exits. */
async function flock(fd: number, path: string): Promise<boolean> {
  const child = spawn(await systemTool('flock'), ['-n', '3'], { stdio: ['ignore', 'ignore', 'ignore', fd] })
  const [code, signal] = await once(child, 'exit')
  if (code === 0 || code === FLOCK_BUSY) return code === 0
  throw new OxfleetError('lock_failed', `Could not lock ${path}: flock ended with ${signal ?? code}.`)
}
