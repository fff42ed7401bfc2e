import { existsSync, readdirSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { type Log, warnOf } from '../runtime/log.ts'
import { every, pause, type Stoppable } from '../runtime/timing.ts'
import { DAY_MS } from '../units/calendar.ts'
import type { Mirror } from './mirror.ts'

/** Git's own thresholds. It judges the loose objects by one of their 256 folders. */
const MOST = { '17': 27, pack: 2 * 50 }

/** Far longer than any command or clone borrows an object. */
export const UNUSED_DAYS = 14

const SETTINGS = [
  ...['pack.threads=1', 'pack.windowMemory=64m', 'repack.writeBitmaps=false'],
  // Tags are looked for as files.
  ...['gc.cruftPacks=true', 'gc.packRefs=false', 'gc.writeCommitGraph=false'],
].flatMap((setting) => ['-c', setting])

const FIRST_AFTER_MS = 5 * 60_000

const isUntidy = ({ path }: Mirror): boolean =>
  Object.entries(MOST).some(([name, most]) => {
    const folder = join(path, 'objects', name)
    return existsSync(folder) && readdirSync(folder).length > most
  })

/**
 * Packs a mirror, so that a version of a file costs only its difference, and drops the work that was last brought in before
 * `unusedSince`. Postgres has what is still needed of that. What was fetched stays, since the remote may have lost it.
 */
export async function repack(mirror: Mirror, unusedSince: Date, signal?: AbortSignal): Promise<void> {
  const mark = () => writeFileSync(mirror.repackMark, '')
  mark()
  // Git does not note it when a pack is brought in again. So its work ages only once it is in the pack that has a time for each object.
  const packs = join(mirror.path, 'objects/pack')
  const names = readdirSync(packs)
  for (const name of names.filter((name) => /^pack-.*\.pack$/.test(name)))
    if (!names.includes(name.replace(/pack$/, 'mtimes')))
      utimesSync(join(packs, name), new Date(), new Date())
  await mirror
    .git([...SETTINGS, 'gc', '--quiet', `--prune=${unusedSince.toISOString()}`], { signal })
    .finally(mark)
}

/** At most once a day for each. It begins late, so that a short command starts no repack that it would only cut off. */
export function keepPacked(list: () => Mirror[], log: Log): Stoppable {
  const stopped = new AbortController()
  const { signal } = stopped
  const warn = (error: unknown) => signal.aborted || warnOf(log, 'a mirror could not be repacked')(error)
  async function repackAll(): Promise<void> {
    await pause(FIRST_AFTER_MS, signal)
    for (const mirror of list()) {
      if (!signal.aborted && Date.now() - mirror.repackedAt > DAY_MS && isUntidy(mirror))
        await repack(mirror, new Date(Date.now() - UNUSED_DAYS * DAY_MS), signal).catch(warn)
    }
  }
  const repacking = every(3_600_000, repackAll, warn)
  return {
    stop() {
      stopped.abort()
      return repacking.stop()
    },
  }
}
