import { listLiveMachines, machineName } from '../../../db/cloud/machines.ts'
import type { MachineRow } from '../../../db/schema/index.ts'
import { change } from '../../../db/store/change.ts'
import type { Failure } from '../../../shared/contracts/receipts.ts'
import { clip } from '../../../shared/text/text.ts'
import type { WorkerContext } from '../../jobs/context.ts'
import type { Compute } from './compute.ts'
import { INSTALLATION_LABEL, MACHINE_LABEL } from './instance-spec.ts'
import { close } from './retire.ts'
import { FAILURE_LINE } from './scripts.ts'

const ALIVE = ['PENDING', 'PROVISIONING', 'STAGING', 'RUNNING', 'REPAIRING']
const VANISHED: Failure = {
  code: 'vm_ended',
  message: 'It was preempted, or somebody else stopped or deleted it.',
}

/**
 * Compares a zone with the records. An instance that has a record is left to that machine's sync job, which adopts it. Only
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
    const cause = await findTrouble(compute, machine, ALIVE.includes(instance?.status ?? ''))
    if (cause) await change(store, [], (change) => close(change, machine, cause))
  }
}

async function findTrouble(
  compute: Compute,
  machine: MachineRow,
  isAlive: boolean,
): Promise<Failure | undefined> {
  if (machine.hostId) return isAlive ? undefined : VANISHED
  if (!isAlive) return { code: 'never_joined', message: `A VM ended before it joined. ${VANISHED.message}` }
  const output = await compute.readConsole(machine).catch(() => '')
  const [, said] = [...output.matchAll(FAILURE_LINE)].at(-1) ?? []
  return said ? { code: 'never_joined', message: `A VM did not join: ${clip(said.trim(), 300)}.` } : undefined
}
