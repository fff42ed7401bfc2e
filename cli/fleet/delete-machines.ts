import { retireAllMachines } from '../../db/cloud/machines.ts'
import type { Store } from '../../db/store.ts'
import { count } from '../../shared/text.ts'
import { pause } from '../../shared/timing.ts'
import { notify } from '../terminal.ts'

const PATIENCE_MS = 4 * 60_000
const CAUSE = { code: 'server_stopped', message: 'The server was stopped.' }

/** VMs would go on costing money with nobody there to hold it. Their work is saved first. Admission must have stopped. */
export async function deleteMachines(store: Store): Promise<void> {
  const until = Date.now() + PATIENCE_MS
  let left = await retireAllMachines(store, CAUSE)
  if (left > 0) notify(`Deleting ${count(left, 'VM')}…`)
  while (left > 0 && Date.now() < until) left = await pause(500).then(() => retireAllMachines(store, CAUSE))
  if (left > 0) notify(`${count(left, 'VM')} may be left, until the next start or the end of maxRunSeconds.`)
}
