import { createServer } from 'node:http'
import { pino } from 'pino'
import type { Config } from '../../shared/config/schema.ts'
import { hangUp, listen } from '../../shared/http/server.ts'
import type { Log } from '../../shared/runtime/log.ts'
import { makeDataFolder } from '../input/data-folder.ts'
import { type CommonFlags, loadSettings, type Settings } from '../input/settings.ts'
import { notify, onInterrupt, untilAborted } from '../output/terminal.ts'
import { type Defer, withTeardown } from './teardown.ts'

// A VM's build has only a host's packages, so nothing here may import the control plane.

export function warnOfInertSettings({ sandbox, network, limits }: Config): void {
  const isSet = (network !== 'open' && network.allow.length > 0) || Object.keys(limits).length > 0
  if (sandbox === 'none' && isSet) notify('network and limits have no effect with "sandbox: none".')
}

/** For a role that has no port of its own: `/healthz` says that it runs, and `/readyz` that `check` passes. */
export async function serveHealth(
  defer: Defer,
  flags: { healthPort?: number; listen?: string },
  check: () => Promise<unknown>,
) {
  if (flags.healthPort === undefined) return
  const server = createServer(async ({ url }, response) => {
    const isReady = () =>
      check().then(
        () => 200,
        () => 503,
      )
    response.writeHead(url === '/healthz' ? 200 : url === '/readyz' ? await isReady() : 404).end()
  })
  await listen(server, flags.healthPort, flags.listen, '--health-port')
  defer(() => hangUp(server))
}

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
