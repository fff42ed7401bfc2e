import { randomUUID } from 'node:crypto'
import { billFrom } from '../../../db/cloud/billing.ts'
import { endMachine, updateMachine } from '../../../db/cloud/machines.ts'
import type { MachineRow } from '../../../db/schema/index.ts'
import { MINIMUM_MS } from '../../../shared/cloud/price.ts'
import { regionOf } from '../../../shared/config/pools.ts'
import type { Again, Run } from '../../jobs/sync-job.ts'
import type { Compute } from './compute.ts'
import { ComputeError } from './compute-error.ts'
import { INSTALLATION_LABEL, MACHINE_LABEL, toInstanceSpec } from './instance-spec.ts'
import { retire } from './retire.ts'

export const OPERATION_POLL_MS = 1000

/**
 * Takes one step towards knowing how a machine's insert ended. One whose answer was lost is sent again, even for a
 * machine that is no longer wanted: nothing else shows that it will not appear later.
 */
export async function create(run: Run, compute: Compute, machine: MachineRow): Promise<Again> {
  const { id, zone, operation, requestId } = machine
  const update = (patch: Partial<MachineRow>) =>
    run.change(null, (change) => updateMachine(change, id, { error: null, ...patch }))

  async function confirm(): Promise<void> {
    const isLate = Date.now() - machine.createdAt.getTime() > MINIMUM_MS
    const madeAt = isLate ? (await compute.find(machine))?.creationTimestamp : undefined
    await run.change(null, async (change) => {
      if (madeAt) await billFrom(change, id, new Date(madeAt))
      await updateMachine(change, id, {
        state: 'running',
        operation: null,
        confirmedAt: change.now,
        error: null,
      })
    })
  }

  async function adoptOr(error: ComputeError): Promise<Again> {
    // An earlier try may have succeeded where this one is refused.
    const instance = await compute
      .find(machine)
      .catch((cause) =>
        cause.code === 'cloud_refused' && !machine.error && !operation ? undefined : Promise.reject(cause),
      )
    const isOurs =
      instance?.labels[MACHINE_LABEL] === id &&
      instance.labels[INSTALLATION_LABEL] === run.store.installationId
    if (isOurs) await confirm()
    else await giveUpZone(run, machine, error)
    return 0
  }

  if (!operation) {
    const spec = toInstanceSpec(machine, run.store.installationId, run.config.publicUrl ?? '')
    try {
      await update({ operation: await compute.insert(zone, spec, requestId) })
      return OPERATION_POLL_MS
    } catch (error) {
      if (!(error instanceof ComputeError) || error.code === 'cloud_unavailable') throw error
      return adoptOr(error)
    }
  }
  const result = await compute.readOperation(zone, operation)
  if (!result)
    return adoptOr(
      new ComputeError('cloud_unavailable', 'Google has forgotten the operation that made a VM.'),
    )
  if (!result.isDone) return OPERATION_POLL_MS
  if (result.error) await giveUpZone(run, machine, result.error)
  else await confirm()
  return 0
}

/** The insert has failed for certain. After a stock-out the region's next zone is tried, under the same reservation. */
async function giveUpZone(run: Run, machine: MachineRow, { code, message }: ComputeError): Promise<void> {
  const { id, pool, zone, retiring } = machine
  const later = [...new Set(pool.zones)].slice([...new Set(pool.zones)].indexOf(zone) + 1)
  const next =
    code === 'cloud_stock_out' && !retiring && later.find((other) => regionOf(other) === regionOf(zone))
  if (next) {
    await run.change(null, (change) =>
      updateMachine(change, id, { zone: next, requestId: randomUUID(), operation: null, error: null }),
    )
    return
  }
  const isMisnamed = code === 'cloud_not_found' || code === 'cloud_name_taken'
  await retire(run, machine, { code: isMisnamed ? 'cloud_refused' : code, message })
  await run.change(null, (change) => endMachine(change, id))
}
