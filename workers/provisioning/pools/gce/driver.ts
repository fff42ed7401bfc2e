import { isSameMetric, type Reading } from '../../../../shared/cloud/quota.ts'
import { zonesIn } from '../../../../shared/cloud/traits.ts'
import type { GcePool } from '../../../../shared/config/pools.ts'
import { clip } from '../../../../shared/text/text.ts'
import { CloudError } from '../contract/cloud-error.ts'
import { INSTALLATION_LABEL, type Installation, identify, type PoolDriver } from '../contract/driver.ts'
import { checksOf } from './checks.ts'
import type { Compute } from './compute.ts'
import { create, OPERATION_POLL_MS } from './create.ts'
import { toInstanceSpec } from './instance-spec.ts'
import { needsOf } from './machine-type.ts'
import { DIGEST_LINE, FAILURE_LINE } from './scripts.ts'

const ALIVE = ['PENDING', 'PROVISIONING', 'STAGING', 'RUNNING', 'REPAIRING']
const VANISHED = 'It was preempted, it stopped itself, or somebody else stopped or deleted it.'
const NO_CONSOLE =
  'A VM joins by its serial console. That needs compute.instances.getSerialPortOutput, and no policy compute.disableInstanceDataAccessApis.'

/** A machine is a VM of Compute Engine. */
export const gceDriver = (pool: GcePool, compute: Compute, installation: Installation): PoolDriver => ({
  checks: checksOf(pool, compute, installation),

  async capacity(region) {
    const [zone = ''] = zonesIn(pool, region)
    const [listed, cpus] = await Promise.all([
      compute.readQuotas(region),
      compute.countCpus(zone, pool.machineType),
    ])
    // The config states the limits that Google does not list.
    const stated = Object.entries(pool.quotas).map(
      ([resource, limit]): Reading => ({ resource, scope: region, limit, usage: 0 }),
    )
    const all = [...listed, ...stated]
    const needs = needsOf(pool, region, cpus, all)
    return { needs, readings: needs.flatMap((need) => all.find(isSameMetric(need)) ?? []) }
  },

  create: (machine) => create(compute, installation, machine, toInstanceSpec(pool, machine, installation)),

  async inspect(machine) {
    const instance = await compute.find(machine)
    if (identify(installation, instance) !== machine.id || !ALIVE.includes(instance?.status ?? ''))
      return { isBilled: false, end: { code: 'vm_ended', message: VANISHED } }
    if (machine.hostId) return { isBilled: true }
    const output = await compute
      .readConsole(machine)
      .catch((error: CloudError) => (error.code === 'cloud_refused' && !machine.joinDigest ? error : ''))
    if (output instanceof CloudError)
      return { isBilled: true, end: { code: 'cloud_refused', message: `${NO_CONSOLE} ${output.message}` } }
    const [, said] = [...output.matchAll(FAILURE_LINE)].at(-1) ?? []
    return {
      isBilled: true,
      joinDigest: DIGEST_LINE.exec(output)?.[1],
      end: said
        ? { code: 'never_joined', message: `A VM did not join: ${clip(said.trim(), 300)}.` }
        : undefined,
    }
  },

  async destroy(machine) {
    const result = machine.operation
      ? await compute.readOperation(machine.zone, machine.operation)
      : undefined
    if (result && !result.isDone) return { state: 'under-way', patch: {}, againMs: OPERATION_POLL_MS }
    // Only the answer that there is no such instance ends it.
    const isThere = identify(installation, await compute.find(machine)) === machine.id
    const operation = isThere && (await compute.delete(machine))
    if (!operation) return undefined
    const error = result?.error ? { code: result.error.code, message: result.error.message } : null
    return { state: 'under-way', patch: { operation, error }, againMs: OPERATION_POLL_MS * (error ? 10 : 1) }
  },

  list: async (zone) =>
    (await compute.list(zone, INSTALLATION_LABEL, installation.id)).flatMap((instance) => {
      const id = identify(installation, instance)
      return id ? { id, name: instance.name, zone, isAlive: ALIVE.includes(instance.status) } : []
    }),
})
