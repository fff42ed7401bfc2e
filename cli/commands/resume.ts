import { isFinal } from '../../shared/contracts/phases.ts'
import { dispatchReceipt } from '../../shared/contracts/receipts.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { requireStoredData } from '../fleet/connect.ts'
import type { Overrides } from '../input/requests.ts'
import { loadSettings } from '../input/settings.ts'
import { notify } from '../output/terminal.ts'
import { findChild, findReceipt } from './find-receipt.ts'
import { type FollowFlags, seeThrough } from './see-through.ts'

/** A final dispatch goes on as a new one. One that is still open gets the new budgets, is unpaused, and is followed. */
export function resume(id: string, flags: FollowFlags & Overrides): Promise<number> {
  const settings = loadSettings(flags)
  const budgets = { concurrency: flags.concurrency, costCeilingUsd: flags.costCeiling }
  return seeThrough(settings, flags, {
    check: () => requireStoredData(settings),
    async begin(client) {
      const { dispatch, child } = await findReceipt(client, id)
      if (child) {
        throw new OxfleetError('bad_usage', `That is the id of a child. Its dispatch is ${dispatch.id}.`)
      }
      const path = `/chat/dispatches/${dispatch.id}`
      if (!isFinal(dispatch.state)) {
        await client.send('PATCH', path, budgets, dispatchReceipt)
        return client.send('POST', `${path}/unpause`, {}, dispatchReceipt)
      }
      const resumed = await client.send('POST', `${path}/resume`, budgets, dispatchReceipt)
      notify(`Dispatch ${resumed.id} continues ${dispatch.id}.`)
      return resumed
    },
  })
}

export function retry(id: string, flags: FollowFlags & Overrides & { message?: string }): Promise<number> {
  const settings = loadSettings(flags)
  const { message, concurrency, costCeiling: costCeilingUsd, taskCostCeiling: taskCostCeilingUsd } = flags
  return seeThrough(settings, flags, {
    check: () => requireStoredData(settings),
    async begin(client) {
      const { child } = await findChild(client, id)
      const request = { message, concurrency, costCeilingUsd, taskCostCeilingUsd }
      const retried = await client.send('POST', `/chat/children/${child.id}/retry`, request, dispatchReceipt)
      notify(`Dispatch ${retried.id} continues the child ${child.id}.`)
      return retried
    },
  })
}
