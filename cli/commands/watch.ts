import type { Client } from '../../client/client.ts'
import type { DispatchRequest } from '../../shared/contracts/dispatch-request.ts'
import { parse } from '../../shared/contracts/parse.ts'
import { describeWatch, watchRequest, watchView } from '../../shared/contracts/watches.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { findServer, NOT_LIVE, withServer } from '../fleet/connect.ts'
import { withTeardown } from '../fleet/teardown.ts'
import type { CommonFlags, Settings } from '../input/settings.ts'
import { notify, onInterrupt, show, untilAborted } from '../output/terminal.ts'
import { findById } from './find-receipt.ts'

export interface WatchFlags {
  watch?: boolean
  hours?: string
}

/** Hands a watch to the running server, or else becomes that server. */
export async function beginWatch(
  settings: Settings,
  flags: CommonFlags & WatchFlags & { detach?: boolean },
  { costCeilingUsd: dailyCostUsd, ...dispatch }: DispatchRequest,
): Promise<number> {
  const request = parse(watchRequest, { dispatch, dailyCostUsd, hours: flags.hours }, 'invalid_request')
  async function begin(client: Client): Promise<number> {
    const made = await client.send('POST', '/watches', request, watchView)
    return show(
      flags,
      made,
      `${describeWatch(made)}\nIt goes on after a restart too. To end it: oxfleet watch ${made.id.slice(0, 8)} --stop`,
    )
  }
  const running = await findServer(settings)
  if (running) return begin(running)
  if (flags.detach)
    throw new OxfleetError('no_server', '--detach needs a running server; start one with "oxfleet up".')

  const signal = onInterrupt()
  const [{ startFleet }, { describeFleet }] = await Promise.all([
    import('../fleet/start-fleet.ts'),
    import('./up.ts'),
  ])
  return withTeardown(async (defer) => {
    const fleet = await startFleet(defer, settings, { flags, signal, staysUp: true })
    const code = await begin(fleet.client)
    notify(`\n${describeFleet(fleet, settings)}`)
    await untilAborted(signal)
    notify('Stopping. The watch and its work go on at the next "oxfleet up".')
    return code
  })
}

export function watch(
  id: string | undefined,
  flags: CommonFlags & { stop?: boolean; start?: boolean },
): Promise<number> {
  const verb = flags.stop ? 'stop' : flags.start ? 'start' : undefined
  return withServer(flags, async ({ client, isLive }) => {
    const all = await client.list('/watches', watchView)
    const items = id === undefined ? all : [findById(all, id, 'watch')]
    if (!verb) {
      if (!isLive && items.some(({ state }) => state !== 'stopped')) notify(NOT_LIVE)
      return show(
        flags,
        { items },
        items.map(describeWatch).join('\n\n') ||
          'There is no watch. "oxfleet run --backlog --watch" begins one.',
      )
    }
    const [only, other] = items
    if (!only || other)
      throw new OxfleetError('bad_usage', `--${verb} needs the id of a watch. "oxfleet watch" lists them.`)
    const changed = await client.send('POST', `/watches/${only.id}/${verb}`, {}, watchView)
    return show(flags, changed, describeWatch(changed))
  })
}
