import type { Client } from '../../client/client.ts'
import { findDefaults } from '../../shared/config/repositories.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import { dispatchReceipt } from '../../shared/contracts/receipts.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { PROOF_TASK } from '../../shared/planning/plan.ts'
import { pause } from '../../shared/runtime/timing.ts'
import { count } from '../../shared/text/text.ts'
import { findServer } from '../fleet/connect.ts'
import { type Defer, withTeardown } from '../fleet/teardown.ts'
import type { Settings } from '../input/settings.ts'
import { notify, onInterrupt } from '../output/terminal.ts'
import { startScratchFleet } from './scratch-fleet.ts'

/** Only local hosts and no lanes, so that it spends nothing. */
function startFreeFleet(defer: Defer, settings: Settings, signal: AbortSignal): Promise<Client> {
  const pools = settings.config.pools.filter(({ kind }) => kind === 'local')
  if (pools.length === 0)
    throw new OxfleetError('no_server', 'The config has no local pool, so this needs a running server.')
  return startScratchFleet(defer, settings, { pools, lanes: [] }, signal)
}

async function awaitEnd(client: Client, id: string, signal: AbortSignal): Promise<void> {
  let said: string | undefined
  while (!signal.aborted && !isFinal((await client.dispatch(id)).state)) {
    const why = (await client.children(id))[0]?.blockedBy?.message
    if (why && why !== said) notify(`The check of the repository waits. ${why}`)
    said = why ?? said
    await pause(250, signal)
  }
}

/** Runs the repository's setup and validation on its base commit, as a child would. */
export const examineRepository = (
  settings: Settings,
  repository: string,
  baseRef: string | undefined,
): Promise<string> =>
  withTeardown(async (defer) => {
    const signal = onInterrupt()
    const client = (await findServer(settings)) ?? (await startFreeFleet(defer, settings, signal))
    const request = { repository, baseRef, tasks: [PROOF_TASK] }
    const { id, baseCommit } = await client.send('POST', '/chat/dispatches', request, dispatchReceipt)
    await awaitEnd(client, id, signal)
    if (signal.aborted) await client.send('POST', `/chat/dispatches/${id}/cancel`, {}, dispatchReceipt)
    const [child] = await client.children(id)
    const at = baseCommit.slice(0, 10)
    if (child?.state !== 'completed') {
      throw new OxfleetError(
        'base_broken',
        child?.error ? `At ${at}, ${child.error.code}: ${child.error.message}` : 'The check was cancelled.',
      )
    }
    const setup = findDefaults(settings.config, repository)?.setup?.length ?? 0
    const validate = child.result?.validation.length ?? 0
    if (setup + validate === 0)
      return `It can be checked out at ${at}. Its "repositories" entry has no setup or validate to try.`
    return `At ${at}, ${count(setup, 'setup command')} and ${count(validate, 'validation command')} pass.`
  })
