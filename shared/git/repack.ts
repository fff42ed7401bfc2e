import { existsSync, readdirSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { type Log, warnOf } from '../runtime/log.ts'
import { every, pause, type Stoppable } from '../runtime/timing.ts'
import type { Mirror } from './mirror.ts'
import { GIT_TIMEOUT_MS } from './run-git.ts'

/** Git's own thresholds. It judges the loose objects by one of their 256 folders. */
const MOST = { '17': 27, pack: 2 * 50 }

const REPACK = [
  ...['-c', 'pack.threads=1', '-c', 'pack.windowMemory=64m', '-c', 'repack.writeBitmaps=false'],
  ...['repack', '-a', '-d', '-q', '-n', '--keep-unreachable'],
]

const FIRST_AFTER_MS = 5 * 60_000

const isUntidy = ({ path }: Mirror): boolean =>
  Object.entries(MOST).some(([name, most]) => {
    const folder = join(path, 'objects', name)
    return existsSync(folder) && readdirSync(folder).length > most
  })

/**
 * Puts an untidy mirror's objects into one pack, where a version of a file costs only its difference. Work has no ref here,
 * and clones borrow any object, so none is dropped. Others may use the mirror meanwhile.
 */
export async function repack(mirror: Mirror, signal?: AbortSignal): Promise<void> {
  if (!isUntidy(mirror)) return
  // Git leaves these when it is interrupted.
  const folder = join(mirror.path, 'objects/pack')
  for (const name of readdirSync(folder).filter((name) => /^\.?tmp/.test(name)))
    if (Date.now() - statSync(join(folder, name)).mtimeMs > 2 * GIT_TIMEOUT_MS) rmSync(join(folder, name))
  await mirror.git(REPACK, { signal })
}

/** It begins late, so that a short command starts no repack that it would only cut off. */
export function keepPacked(list: () => Mirror[], log: Log): Stoppable {
  const stopped = new AbortController()
  const { signal } = stopped
  const warn = (error: unknown) => signal.aborted || warnOf(log, 'a mirror could not be repacked')(error)
  async function repackAll(): Promise<void> {
    await pause(FIRST_AFTER_MS, signal)
    for (const mirror of signal.aborted ? [] : list()) await repack(mirror, signal).catch(warn)
  }
  const repacking = every(3_600_000, repackAll, warn)
  return {
    stop() {
      stopped.abort()
      return repacking.stop()
    },
  }
}
