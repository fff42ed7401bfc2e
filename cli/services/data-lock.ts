import { closeSync, ftruncateSync, writeSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { pause } from '../../shared/runtime/timing.ts'
import { tryLockFile } from './file-lock.ts'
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
