import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, constants, ftruncateSync, openSync, writeSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { codeOf, OxfleetError } from '../../shared/errors/errors.ts'
import { pause } from '../../shared/runtime/timing.ts'
import { systemTool } from './executables.ts'
import { startMarkOf } from './process-identity.ts'

const HOLDER_READS = 40
const HOLDER_READ_INTERVAL_MS = 25

/** Throws `data_folder_in_use` while another holder lives. The folder must exist. */
export async function lockDataFolder(dataDir: string): Promise<{ release(): Promise<void> }> {
  const path = join(dataDir, 'lock')
  const fd = await tryLockFile(path)
  if (fd === undefined) {
    const pid = await readHolder(path)
    throw new OxfleetError(
      'data_folder_in_use',
      `Another Oxfleet (pid ${pid || 'unknown'}) is using ${dataDir}: stop it, or choose another data folder.`,
    )
  }
  ftruncateSync(fd)
  writeSync(fd, `${process.pid}\n`)

  let isHeld = true
  return {
    // The file stays: removing it would let two starters lock two different files of one name.
    async release() {
      if (!isHeld) return
      isHeld = false
      ftruncateSync(fd)
      closeSync(fd)
    },
  }
}

/** The winner of a race writes its pid a moment after it takes the lock. */
async function readHolder(path: string): Promise<number> {
  for (let reads = 1; ; reads++) {
    const pid = Number(await readFile(path, 'utf8'))
    if (reads === HOLDER_READS || (pid > 0 && (await startMarkOf(pid)))) return pid
    await pause(HOLDER_READ_INTERVAL_MS)
  }
}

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
