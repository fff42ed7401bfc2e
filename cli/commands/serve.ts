import { ping } from '../../db/store/store.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { ROLES } from '../../workers/roles.ts'
import { serve, serveHealth, warnOfInertSettings } from '../fleet/any-role.ts'
import { readLaneKeys } from '../fleet/lane-keys.ts'
import { openControlPlane, runApi, runWorkers, stayCurrent } from '../fleet/run-roles.ts'
import { advertiseServer } from '../input/data-folder.ts'
import type { CommonFlags, Settings } from '../input/settings.ts'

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
    const { url } = await runApi(defer, context, { settings, flags, laneKeys, staysUp: true })
    defer(await advertiseServer(settings.dataDir, url))
    log.info({ url }, 'the API is ready')
  })

export const worker = (names: string[], flags: CommonFlags & { healthPort?: number }) =>
  serve(flags, async (defer, settings, log) => {
    const unknown = names.find((name) => !Object.hasOwn(ROLES, name))
    if (unknown) {
      throw new OxfleetError(
        'unknown_role',
        `There is no role "${unknown}". The roles are ${Object.keys(ROLES).join(', ')}.`,
      )
    }
    const context = await openControlPlane(defer, settings, serviceUrls(settings), log)
    await stayCurrent(defer, context, settings, { hasWatches: false })
    const roles = runWorkers(defer, context, names)
    await serveHealth(defer, flags, () => ping(context.store))
    log.info({ roles }, 'the worker is ready')
  })
