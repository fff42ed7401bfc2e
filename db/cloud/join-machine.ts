import { OxfleetError } from '../../shared/errors.ts'
import { takeAdmissionTurn } from '../admission/take-turn.ts'
import { change } from '../change.ts'
import { callChore } from '../chores/chores.ts'
import { type HostRow, hosts } from '../schema/index.ts'
import type { Store } from '../store.ts'
import { getMachine, updateMachine } from './machines.ts'
import { unblockRegion } from './regions.ts'

export const tokenSpent = () =>
  new OxfleetError('token_revoked', "This VM's join token has been used.", { status: 401 })

/** Spends a VM's join token. The same host may ask again, in case the answer was lost. */
export function joinMachine(
  store: Store,
  id: string,
  host: Pick<HostRow, 'id' | 'sandboxProblem' | 'capabilities'>,
) {
  return change(store, [], async (change) => {
    await takeAdmissionTurn(change)
    const machine = await getMachine(change.tx, id)
    if (machine.hostId === host.id) return machine
    if (machine.hostId) throw tokenSpent()
    const { name, pool } = machine
    await change.tx
      .insert(hosts)
      .values({ ...host, name, pool: pool.name, slots: pool.slots, state: 'ready', credentialId: id })
    if (!host.sandboxProblem) await unblockRegion(change, machine)
    await callChore(change, 'machines', id)
    change.wake({ queue: 'admission' })
    return updateMachine(change, id, { hostId: host.id })
  })
}
