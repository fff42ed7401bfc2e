import { ping } from '../../db/ping.ts'
import { OxfleetError } from '../../shared/errors.ts'
import { ROLES } from '../../workers/roles.ts'
import { openControlPlane } from '../fleet/open-control-plane.ts'
import { runWorkers } from '../fleet/run-workers.ts'
import { serveHealth } from '../fleet/serve-health.ts'
import type { CommonFlags } from '../settings.ts'
import { serve, serviceUrls } from './serve.ts'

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
    const roles = runWorkers(defer, context, names)
    await serveHealth(defer, flags, () => ping(context.store))
    log.info({ roles }, 'the worker is ready')
  })
