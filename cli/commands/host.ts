import { hostname } from 'node:os'
import { startHost } from '../../host/start-host.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { explainNoSandbox } from '../../shared/lifecycle/blockers.ts'
import { serve, serveHealth } from '../fleet/any-role.ts'
import { prepareHost } from '../fleet/prepare-host.ts'
import { findToken } from '../input/data-folder.ts'
import type { CommonFlags } from '../input/settings.ts'
import { untilAborted } from '../output/terminal.ts'

interface Flags extends CommonFlags {
  join: string[]
  pool?: string
  slots?: number
  name?: string
  capability?: string[]
  healthPort?: number
}

/** Several heartbeats. */
const OUT_OF_TOUCH_MS = 15_000

export const host = (flags: Flags) =>
  serve(flags, async (defer, settings, log, signal) => {
    const token = findToken(settings)
    if (!token)
      throw new OxfleetError(
        'token_missing',
        'Set OXFLEET_TOKEN to a token from "oxfleet token --mint NAME".',
      )
    const prepared = await prepareHost(defer, settings, 'joined')
    const { problem } = prepared.sandboxes
    if (problem) log.warn(explainNoSandbox(problem))
    const { join: urls, pool, slots, name = hostname(), capability: capabilities } = flags
    const running = await startHost({
      ...prepared,
      urls,
      token,
      name,
      pool,
      slots,
      capabilities,
      log,
      signal,
    })
    defer(() => running.stop())
    await serveHealth(defer, flags, async () => {
      if (Date.now() - running.heardAt > OUT_OF_TOUCH_MS) throw new Error('The API is away.')
    })
    log.info('the host is ready')
    await Promise.race([untilAborted(signal), untilAborted(running.revoked)])
    running.revoked.throwIfAborted()
  })
