import { explainNoSandbox } from '../../shared/lifecycle/blockers.ts'
import { type Fleet, type FleetOptions, startFleet } from '../fleet/start-fleet.ts'
import { type Defer, withTeardown } from '../fleet/teardown.ts'
import { type CommonFlags, loadSettings, type Settings } from '../input/settings.ts'
import { notify, onInterrupt, print, table, untilAborted } from '../output/terminal.ts'

/** What `up` does for somebody who has neither a config nor a key. */
export type Welcome = (
  defer: Defer,
  settings: Settings,
) => Promise<Pick<FleetOptions, 'adapt'> & { greet(fleet: Fleet, signal: AbortSignal): Promise<void> }>

export function up(flags: CommonFlags, welcome: Welcome): Promise<number> {
  const settings = loadSettings(flags)
  const signal = onInterrupt()
  return withTeardown(async (defer) => {
    const isNewcomer = !settings.configPath && settings.config.lanes.length === 0
    const host = isNewcomer ? await welcome(defer, settings) : undefined
    const fleet = await startFleet(defer, settings, { flags, signal, adapt: host?.adapt, staysUp: true })
    print(describeFleet(fleet, settings))
    if (fleet.sandboxProblem && fleet.config.sandbox === 'required') {
      notify(explainNoSandbox(fleet.sandboxProblem))
    }
    if (!signal.aborted) await host?.greet(fleet, signal)
    await untilAborted(signal)
    notify('Stopping. Work in progress is saved, and goes on at the next start.')
    return 0
  })
}

export function describeFleet(
  { client, token, config, sandboxProblem }: Fleet,
  { dataDir }: Settings,
): string {
  const lanes = config.lanes.map(({ name, models }) => `${name} (${Object.keys(models).join(', ')})`)
  const sandbox =
    config.sandbox === 'none' ? 'none, as configured' : sandboxProblem ? 'unavailable' : 'bubblewrap'
  const rows = [
    ['  Sign in', `${client.url}/chat?token=${encodeURIComponent(token)}`],
    ['  Lanes', lanes.join(', ') || 'none'],
    ['  Sandbox', sandbox],
    ['  Data', dataDir],
  ]
  return `Oxfleet is up at ${client.url}\n${table(rows)}\n`
}
