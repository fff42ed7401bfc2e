import { existsSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { type Log, warnOf } from '../runtime/log.ts'
import { every, type Stoppable } from '../runtime/timing.ts'
import type { Mirror } from './mirror.ts'

/** Git's own thresholds. It judges the loose objects by one of their 256 folders. */
const MOST = { '17': 27, pack: 2 * 50 }

const REPACK = [
  ...['-c', 'pack.threads=1', '-c', 'pack.windowMemory=64m', '-c', 'repack.writeBitmaps=false'],
  ...['repack', '-a', '-d', '-q', '-n', '--keep-unreachable'],
]

const isUntidy = ({ path }: Mirror): boolean =>
  Object.entries(MOST).some(([name, most]) => {
    const folder = join(path, 'objects', name)
    return existsSync(folder) && readdirSync(folder).length > most
  })

/**
 * Puts each untidy mirror's objects into one pack, where a version of a file costs only its difference. Work has no ref here,
 * and clones borrow any object, so none is dropped. Others may use the mirror meanwhile.
 */
export function keepPacked(list: () => Mirror[], log: Log): Stoppable {
  const stopped = new AbortController()
  async function repack(): Promise<void> {
    for (const mirror of list().filter(isUntidy)) await mirror.git(REPACK, { signal: stopped.signal })
  }
  const warn = warnOf(log, 'a mirror could not be repacked')
  const repacking = every(3_600_000, repack, (error) => stopped.signal.aborted || warn(error))
  return {
    stop() {
      stopped.abort()
      return repacking.stop()
    },
  }
}
