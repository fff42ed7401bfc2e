import { isFinal } from '../../shared/contracts/phases.ts'
import { childReceipt, dispatchReceipt } from '../../shared/contracts/receipts.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { pause } from '../../shared/runtime/timing.ts'
import { withServer } from '../fleet/connect.ts'
import type { CommonFlags } from '../input/settings.ts'
import { print } from '../output/terminal.ts'
import { findReceipt } from './find-receipt.ts'

const CONFIRM_MS = 30_000

export const cancel = (id: string, flags: CommonFlags & { drain?: boolean }) =>
  withServer(flags, async ({ client, isLive, signal }) => {
    const { dispatch, child } = await findReceipt(client, id)
    if (child && flags.drain) {
      throw new OxfleetError('bad_usage', '--drain is for a dispatch, and this is the id of a child.')
    }
    const before = child ?? dispatch
    const name = `${child ? 'Child' : 'Dispatch'} ${before.id}`
    if (isFinal(before.state)) {
      print(`${name} was already ${before.state}.`)
      return 0
    }

    const path = `/chat/${child ? 'children' : 'dispatches'}/${before.id}`
    const receipt = (child ? childReceipt : dispatchReceipt).transform(({ state }) => state)
    let state = await client.send(
      'POST',
      `${path}/cancel`,
      child ? {} : { mode: flags.drain ? 'drain' : 'checkpoint' },
      receipt,
    )
    const until = Date.now() + (isLive && !flags.drain ? CONFIRM_MS : 0)
    while (!isFinal(state) && Date.now() < until && !signal.aborted) {
      await pause(100)
      state = await client.get(path, receipt)
    }
    const pending = !isLive
      ? 'ends at the next start of the server'
      : flags.drain
        ? 'ends when its running children do'
        : 'ends once every host has let go, and finished work and claims are settled with the repository'
    print(isFinal(state) ? `${name} is ${state}.` : `${name} starts nothing more, and ${pending}.`)
    const children = child ? [await client.get(path, childReceipt)] : await client.children(dispatch.id)
    for (const { taskId, state, error } of children) {
      if (state === 'cancelled' && error) print(`${taskId}: ${error.message}`)
    }
    return 0
  })
