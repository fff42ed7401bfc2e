import { OxfleetError } from '../../shared/errors.ts'
import { ROLES } from '../../workers/roles.ts'
import { openControlPlane } from '../fleet/open-control-plane.ts'
import { runWorkers } from '../fleet/run-workers.ts'
import type { CommonFlags } from '../settings.ts'
import { serve, serviceUrls } from './serve.ts'

export const worker = (names: string[], flags: CommonFlags) =>
  serve(flags, async (defer, settings, log) => {
    const unknown = names.find((name) => !Object.hasOwn(ROLES, name))
    if (unknown) {
      throw new OxfleetError(
        'unknown_role',
        `There is no role "${unknown}". The roles are ${Object.keys(ROLES).join(', ')}.`,
      )
    }
    const context = await openControlPlane(defer, settings, serviceUrls(settings), log)
    log.info({ roles: runWorkers(defer, context, names) }, 'the worker is ready')
  })
