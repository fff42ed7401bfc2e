import { randomUUID } from 'node:crypto'
import type { MachineRow } from '../../../../db/schema/index.ts'
import { cloudOf, regionOf, zonesIn } from '../../../../shared/cloud/traits.ts'
import { CloudError } from '../contract/cloud-error.ts'
import { type Creation, type Installation, identify } from '../contract/driver.ts'
import type { Compute, InstanceSpec } from './compute.ts'
import { readShortfall } from './read-error.ts'

export const OPERATION_POLL_MS = 1000

/** Takes one step towards knowing how a machine's insert ended. One whose answer was lost is sent again. */
export async function create(
  compute: Compute,
  installation: Installation,
  machine: MachineRow,
  spec: InstanceSpec,
): Promise<Creation> {
  const { id, zone, operation, requestId } = machine

  async function confirm(): Promise<Creation> {
    const isLate = Date.now() - machine.createdAt.getTime() > cloudOf(machine.pool).minimumMs
    const madeAt = isLate ? (await compute.find(machine))?.creationTimestamp : undefined
    return { state: 'made', madeAt: madeAt ? new Date(madeAt) : undefined }
  }

  async function adoptOr(error: CloudError): Promise<Creation> {
    // An earlier try may have succeeded where this one is refused.
    const instance = await compute
      .find(machine)
      .catch((cause) =>
        cause.code === 'cloud_refused' && !machine.error && !operation ? undefined : Promise.reject(cause),
      )
    return identify(installation, instance) === id ? confirm() : giveUpZone(machine, error)
  }

  if (!operation) {
    try {
      const patch = { operation: await compute.insert(zone, spec, requestId) }
      return { state: 'under-way', patch, againMs: OPERATION_POLL_MS }
    } catch (error) {
      if (!(error instanceof CloudError) || error.code === 'cloud_unavailable') throw error
      return adoptOr(error)
    }
  }
  const result = await compute.readOperation(zone, operation)
  if (!result)
    return adoptOr(new CloudError('cloud_unavailable', 'Google has forgotten the operation that made a VM.'))
  if (!result.isDone) return { state: 'under-way', patch: {}, againMs: OPERATION_POLL_MS }
  return result.error ? giveUpZone(machine, result.error) : confirm()
}

/** The insert has failed for certain. After a stock-out the region's next zone is tried, under the same reservation. */
function giveUpZone(machine: MachineRow, error: CloudError): Creation {
  const { code, message } = error
  const zones = zonesIn(machine.pool, regionOf(machine))
  const next = code === 'cloud_stock_out' && !machine.retiring && zones[zones.indexOf(machine.zone) + 1]
  if (next)
    return { state: 'under-way', patch: { zone: next, requestId: randomUUID(), operation: null }, againMs: 0 }
  if (code !== 'cloud_quota') return { state: 'failed', error }
  return { state: 'failed', error: new CloudError(code, message, readShortfall(message, regionOf(machine))) }
}
