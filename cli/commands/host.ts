import { hostname } from 'node:os'
import { findReachProblem } from '../../host/control-plane/reach.ts'
import { startHost } from '../../host/start-host.ts'
import type { SandboxMode } from '../../shared/contracts/receipts.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { explainNoSandbox } from '../../shared/lifecycle/blockers.ts'
import { serve, serveHealth } from '../fleet/any-role.ts'
import { prepareHost } from '../fleet/prepare-host.ts'
import { withTeardown } from '../fleet/teardown.ts'
import { findToken } from '../input/data-folder.ts'
import { type CommonFlags, loadSettings } from '../input/settings.ts'
import { untilAborted } from '../output/terminal.ts'

interface Flags extends CommonFlags {
  join: string[]
  pool?: string
  slots?: number
  name?: string
  capability?: string[]
  healthPort?: number
  whilePaid?: boolean
  check?: SandboxMode
}

/** Several heartbeats. */
const OUT_OF_TOUCH_MS = 15_000

export const host = (flags: Flags) => (flags.check ? check(flags, flags.check) : work(flags))

const work = (flags: Flags) =>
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
      isWhilePaid: flags.whilePaid,
      log,
      signal,
    })
    defer(() => running.stop())
    await serveHealth(defer, flags, async () => {
      if (Date.now() - running.heardAt > OUT_OF_TOUCH_MS) throw new Error('The API is away.')
    })
    log.info('the host is ready')
    await untilAborted(AbortSignal.any([signal, running.revoked, running.unpaid]))
    running.revoked.throwIfAborted()
    running.unpaid.throwIfAborted()
  })

/** Throws what would keep a host from working here. It joins nothing, and needs no token. */
const check = (flags: Flags, sandbox: SandboxMode) =>
  withTeardown(async (defer) => {
    const { problem } = (await prepareHost(defer, loadSettings(flags), 'joined')).sandboxes
    const problems = [
      ...(await Promise.all(flags.join.map(findReachProblem))),
      sandbox === 'required' && problem && explainNoSandbox(problem),
    ].filter(Boolean)
    if (problems.length > 0) throw new OxfleetError('trial_failed', problems.join('\n'))
    return 0
  })
