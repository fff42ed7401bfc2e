import type { Client } from '../../client/client.ts'
import { cloudPools } from '../../shared/config/pools.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import { type DispatchReceipt, dispatchReceipt } from '../../shared/contracts/receipts.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { pause } from '../../shared/runtime/timing.ts'
import { findServer } from '../fleet/connect.ts'
import type { Defer } from '../fleet/teardown.ts'
import { withTeardown } from '../fleet/teardown.ts'
import type { CommonFlags, Settings } from '../input/settings.ts'
import { follow, progressStream, report } from '../output/follow.ts'
import { EXIT, notify, onInterrupt, print, printJson } from '../output/terminal.ts'

export interface FollowFlags extends CommonFlags {
  detach?: boolean
}

interface Job {
  /** Refuses what it can before a server is started for nothing. */
  check(): Promise<unknown> | unknown
  begin(client: Client): Promise<DispatchReceipt>
  /** Stands in for the usual report on a dispatch that has completed. */
  onCompleted?(client: Client, id: string): Promise<number>
}

/** Begins a dispatch and follows it: on the running server, or else on one that is started for it. */
export async function seeThrough(settings: Settings, flags: FollowFlags, job: Job): Promise<number> {
  const signal = onInterrupt()
  const running = await findServer(settings)
  const end: typeof report = async (client, id, ...rest) =>
    job.onCompleted && (await client.dispatch(id)).state === 'completed'
      ? job.onCompleted(client, id)
      : report(client, id, ...rest)
  if (running) return followOnServer(running, (await job.begin(running)).id, flags, signal, end)
  if (flags.detach) {
    throw new OxfleetError('no_server', '--detach needs a running server; start one with "oxfleet up".')
  }
  await job.check()
  notify(`No server is running, so one is started on ${settings.dataDir} for this run.`)
  return withTeardown(async (defer) => {
    const client = await startForOneRun(defer, settings, flags, signal)
    signal.throwIfAborted()
    notify(`It is at ${client.url} until the run ends.`)
    const { id } = await job.begin(client)
    const code = await followOnOwnFleet(client, id, flags.json, signal, end)
    await waitForOthers(client, signal)
    if ((await client.children(id)).some(({ publication }) => publication?.pullRequest?.state === 'open')) {
      notify(
        'Pull requests are restacked and followed up only while a server runs; start one with "oxfleet up".',
      )
    }
    return code
  })
}

/** Any free port will do, unless machines come to `publicUrl`, which leads to the usual one. */
export async function startForOneRun(
  defer: Defer,
  settings: Settings,
  flags: CommonFlags,
  signal: AbortSignal,
): Promise<Client> {
  const { startFleet } = await import('../fleet/start-fleet.ts')
  const port = flags.port ?? (cloudPools(settings.config).length > 0 ? undefined : 0)
  return (await startFleet(defer, settings, { flags: { ...flags, port }, signal })).client
}

async function followOnServer(
  client: Client,
  id: string,
  flags: FollowFlags,
  signal: AbortSignal,
  end: typeof report,
) {
  if (!flags.detach) await follow(client, id, progressStream(flags.json), signal)
  if (!flags.detach && !signal.aborted) return end(client, id, flags.json, signal)
  notify(`The dispatch goes on. To see it: oxfleet status ${id}. To stop it: oxfleet cancel ${id}`)
  if (flags.json) printJson({ dispatch: await client.dispatch(id), children: await client.children(id) })
  else print(id)
  return flags.detach ? EXIT.completed : EXIT.incomplete
}

/** The fleet ends with this command, so Ctrl-C cancels the dispatch. Left open, it would surprise the next run. */
export async function followOnOwnFleet(
  client: Client,
  id: string,
  json: boolean | undefined,
  signal: AbortSignal,
  end = report,
) {
  await follow(client, id, progressStream(json), signal)
  if (signal.aborted) {
    notify('Saving the work so far and stopping…')
    await cancelAndWait(client, id)
  }
  return end(client, id, json, signal)
}

export async function cancelAndWait(client: Client, id: string): Promise<void> {
  await client.send('POST', `/chat/dispatches/${id}/cancel`, {}, dispatchReceipt)
  const deadline = AbortSignal.timeout(30_000)
  while (!deadline.aborted && !isFinal((await client.dispatch(id)).state)) await pause(100)
}

/** Other commands may have found this server and dispatched on it. */
export async function waitForOthers(client: Client, signal: AbortSignal): Promise<void> {
  let hasSaid = false
  for (let idleLooks = 0; !signal.aborted; await pause(500, signal)) {
    const items = await client.list('/chat/dispatches?open=true', dispatchReceipt)
    const open = items.filter(({ state }) => state === 'running' || state === 'queued')
    // A dispatch is `queued` for a moment between two children, but for good when it lacks a lane or a profile.
    const isBusy = open.some(
      ({ state, backlog }) => state === 'running' || (backlog?.isOpen && !backlog.blockedBy),
    )
    idleLooks = isBusy ? 0 : idleLooks + 1
    if (open.length === 0 || idleLooks > 5) return
    if (!hasSaid) {
      notify('This server stays up while other dispatches run on it. Ctrl-C leaves them for the next start.')
    }
    hasSaid = true
  }
}
