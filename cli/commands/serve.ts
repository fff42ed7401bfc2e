import { pino } from 'pino'
import { OxfleetError } from '../../shared/errors.ts'
import type { Log } from '../../shared/log.ts'
import { makeDataFolder } from '../data-folder.ts'
import { type Defer, withTeardown } from '../fleet/teardown.ts'
import { type CommonFlags, loadSettings, type Settings } from '../settings.ts'
import { onInterrupt, untilAborted } from '../terminal.ts'

type Start = (defer: Defer, settings: Settings, log: Log, signal: AbortSignal) => Promise<void>

/** Runs until SIGTERM, logging JSON lines to stdout. */
export function serve(flags: CommonFlags, start: Start): Promise<number> {
  const settings = loadSettings(flags)
  const signal = onInterrupt()
  const log = pino({ level: settings.env.OXFLEET_LOG_LEVEL || 'info' })
  return withTeardown(async (defer) => {
    makeDataFolder(settings.dataDir)
    await start(defer, settings, log, signal).catch((error) =>
      signal.aborted ? undefined : Promise.reject(error),
    )
    await untilAborted(signal)
    log.info('stopping')
    return 0
  })
}

export function serviceUrls({ env: { DATABASE_URL, REDIS_URL } }: Settings) {
  if (DATABASE_URL && REDIS_URL) return { databaseUrl: DATABASE_URL, redisUrl: REDIS_URL }
  throw new OxfleetError(
    'url_missing',
    'A role that runs alone needs DATABASE_URL and REDIS_URL. "oxfleet up" starts both servers itself.',
  )
}
