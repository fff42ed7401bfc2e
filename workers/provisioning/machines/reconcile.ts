import { listLiveMachines } from '../../../db/cloud/machines.ts'
import { change } from '../../../db/store/change.ts'
import type { CloudPool } from '../../../shared/config/pools.ts'
import type { WorkerContext } from '../../jobs/context.ts'
import type { Drivers } from '../pools/drivers.ts'
import { close } from './retire.ts'

/** Compares a zone with the records. A machine that has a record is left to its sync job, which adopts it. */
export async function reconcileZone(
  { store, log }: WorkerContext,
  drivers: Drivers,
  pool: CloudPool,
  zone: string,
): Promise<void> {
  const driver = drivers(pool)
  const listed = await driver.list(zone)
  // Read after the list, so that every machine in it was recorded by then.
  const recorded = await listLiveMachines(store.db)

  for (const orphan of listed.filter(({ id }) => !recorded.some((machine) => machine.id === id))) {
    log.warn({ name: orphan.name, zone }, 'deleting a machine that has no record')
    await driver.destroy({ ...orphan, operation: null })
  }
  for (const machine of recorded) {
    const isAtWorkHere =
      machine.zone === zone && machine.pool.name === pool.name && machine.hostId && !machine.retiring
    if (!isAtWorkHere || listed.some(({ id, isAlive }) => id === machine.id && isAlive)) continue
    const { end } = await drivers(machine.pool).inspect(machine)
    if (end) await change(store, [], (change) => close(change, machine, end))
  }
}
