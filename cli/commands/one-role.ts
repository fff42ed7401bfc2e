import { hostname } from 'node:os'
import { pino } from 'pino'
import { startHost } from '../../host/start-host.ts'
import { explainNoSandbox } from '../../shared/blockers.ts'
import { OxfleetError } from '../../shared/errors.ts'
import type { Log } from '../../shared/log.ts'
import { ROLES } from '../../workers/roles.ts'
import { advertiseServer, findToken, makeDataFolder } from '../data-folder.ts'
import { prepareHost } from '../fleet/prepare-host.ts'
import { openControlPlane, readLaneKeys, runApi, runWorkers } from '../fleet/roles.ts'
import { warnOfInertSettings } from '../fleet/start-fleet.ts'
import { type Defer, withTeardown } from '../fleet/teardown.ts'
import { type CommonFlags, loadSettings, type Settings } from '../settings.ts'
import { onInterrupt, untilAborted } from '../terminal.ts'

type Start = (defer: Defer, settings: Settings, log: Log, signal: AbortSignal) => Promise<void>

/** Runs until SIGTERM, logging JSON lines to stdout. */
function serve(flags: CommonFlags, start: Start): Promise<number> {
  const settings = loadSettings(flags)
  const signal = onInterrupt()
  const log = pino({ level: settings.env.OXFLEET_LOG_LEVEL ?? 'info' })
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

function serviceUrls({ env: { DATABASE_URL, REDIS_URL } }: Settings) {
  if (DATABASE_URL && REDIS_URL) return { databaseUrl: DATABASE_URL, redisUrl: REDIS_URL }
  throw new OxfleetError(
    'url_missing',
    'A role that runs alone needs DATABASE_URL and REDIS_URL. "oxfleet up" starts both servers itself.',
  )
}

export const api = (flags: CommonFlags) =>
  serve(flags, async (defer, settings, log) => {
    const laneKeys = readLaneKeys(settings.config, settings.env)
    warnOfInertSettings(settings.config)
    const context = await openControlPlane(defer, settings, serviceUrls(settings), log)
    const { url } = await runApi(defer, context, { settings, flags, laneKeys })
    defer(await advertiseServer(settings.dataDir, url))
    log.info({ url }, 'the API is ready')
  })

export const worker = (names: string[], flags: CommonFlags) =>
  serve(flags, async (defer, settings, log) => {
    const unknown = names.find((name) => !Object.hasOwn(ROLES, name))
    if (unknown)
      throw new OxfleetError(
        'unknown_role',
        `There is no role "${unknown}". The roles are ${Object.keys(ROLES).join(', ')}.`,
      )
    const context = await openControlPlane(defer, settings, serviceUrls(settings), log)
    log.info({ roles: runWorkers(defer, context, names) }, 'the worker is ready')
  })

export const host = (flags: CommonFlags & { join: string[]; pool?: string; slots?: number; name?: string }) =>
  serve(flags, async (defer, settings, log, signal) => {
    const token = findToken(settings)
    if (!token) throw new OxfleetError('token_missing', "Set OXFLEET_TOKEN to the server's operator token.")
    const prepared = await prepareHost(defer, settings, 'joined')
    const { problem } = prepared.sandboxes
    if (problem) log.warn(explainNoSandbox(problem))
    const { join: urls, pool, slots, name = hostname() } = flags
    const running = await startHost({ ...prepared, urls, token, name, pool, slots, log, signal })
    defer(() => running.stop())
    log.info('the host is ready')
  })
