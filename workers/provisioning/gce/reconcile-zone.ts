import { change } from '../../../db/change.ts'
import { listLiveMachines, machineName, retireMachine } from '../../../db/cloud/machines.ts'
import type { WorkerContext } from '../../worker-context.ts'
import type { Compute } from './compute.ts'
import { INSTALLATION_LABEL, MACHINE_LABEL } from './instance-spec.ts'

const ALIVE = ['PENDING', 'PROVISIONING', 'STAGING', 'RUNNING', 'REPAIRING']
const VANISHED = { code: 'vm_ended', message: 'It was preempted, or somebody else stopped or deleted it.' }

/**
 * Compares a zone with the records. An instance that has a record is left to that machine's chore, which adopts it. Only
 * one that carries this installation's label, and the name that goes with its machine label, is ever deleted.
 */
export async function reconcileZone(
  { store, log }: WorkerContext,
  compute: Compute,
  project: string,
  zone: string,
): Promise<void> {
  const instances = await compute.list(zone, INSTALLATION_LABEL, store.installationId)
  // Read after the list, so that every instance in it was recorded by then.
  const recorded = (await listLiveMachines(store.db)).filter(
    (machine) => machine.zone === zone && machine.pool.project === project,
  )

  for (const { name, labels, status } of instances) {
    const isOurs = name === machineName(labels[MACHINE_LABEL] ?? '')
    if (!isOurs || status === 'STOPPING' || recorded.some((machine) => machine.name === name)) continue
    log.warn({ name, zone }, 'deleting a VM that has no record')
    await compute.delete({ zone, name })
  }
  for (const machine of recorded.filter(({ confirmedAt, retiring }) => confirmedAt && !retiring)) {
    const instance = instances.find(({ name }) => name === machine.name) ?? (await compute.find(machine))
    if (!ALIVE.includes(instance?.status ?? ''))
      await change(store, [], (change) => retireMachine(change, machine.id, VANISHED))
  }
}
