import { listLiveMachines, retireMachine } from '../../db/cloud/machines.ts'
import { change } from '../../db/store/change.ts'
import type { Store } from '../../db/store/store.ts'
import type { Failure } from '../../shared/contracts/receipts.ts'
import { pause } from '../../shared/runtime/timing.ts'
import { count } from '../../shared/text/text.ts'
import { notify } from '../output/terminal.ts'

const PATIENCE_MS = 4 * 60_000
const CAUSE: Failure = { code: 'server_stopped', message: 'The server was stopped.' }

/**
 * VMs would go on costing money with nobody there to hold it, so the last provisioning worker takes them along. Their work
 * is saved first. Admission must have stopped.
 */
export async function deleteMachines(store: Store): Promise<void> {
  const live = () => listLiveMachines(store.db)
  const ids = (await live()).map(({ id }) => id)
  if (ids.length === 0) return
  if ((await store.queues.countWorkers('machines')) > 1) {
    notify(`Another provisioning worker looks after the ${count(ids.length, 'VM')}.`)
    return
  }
  notify(
    `Deleting ${count(ids.length, 'VM')}… If this is interrupted, the cost goes on until the next start or maxRunSeconds.`,
  )
  await change(store, [], async (change) => {
    for (const id of ids) await retireMachine(change, id, CAUSE)
  })
  const until = Date.now() + PATIENCE_MS
  let left = ids.length
  while (left > 0 && Date.now() < until) {
    await pause(500)
    left = (await live()).filter(({ id }) => ids.includes(id)).length
  }
  if (left > 0) notify(`${count(left, 'VM')} may be left, until the next start or the end of maxRunSeconds.`)
}
