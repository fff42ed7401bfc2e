import { listLiveMachines, machineName } from '../../../db/cloud/machines.ts'
import { updateRegion } from '../../../db/cloud/regions.ts'
import type { MachineRow, RegionRow } from '../../../db/schema/index.ts'
import { change } from '../../../db/store/change.ts'
import type { Store } from '../../../db/store/store.ts'
import { estimateOthers, isSameMetric, needsOf, type Reading, sumNeeds } from '../../../shared/cloud/quota.ts'
import { type GcePool, regionOf } from '../../../shared/config/pools.ts'
import type { Failure } from '../../../shared/contracts/receipts.ts'
import { clip } from '../../../shared/text/text.ts'
import type { WorkerContext } from '../../jobs/context.ts'
import type { Compute } from './compute.ts'
import { ComputeError } from './compute-error.ts'
import { FAILURE_LINE, INSTALLATION_LABEL, MACHINE_LABEL } from './instance-spec.ts'
import { close } from './retire.ts'

/** How far Google's usage is taken to lag behind an operation. */
const LAG_MS = 10_000

/** The quotas that bear on a pool's VMs in a region. `stated` are the config's, for metrics that Google does not list. */
export async function readRegion(
  compute: Compute,
  pool: GcePool,
  region: string,
  knownCpus: number | null = null,
) {
  const zone = pool.zones.find((zone) => regionOf(zone) === region) ?? ''
  const [listed, cpus] = await Promise.all([
    compute.readQuotas(region),
    knownCpus ?? compute.countCpus(zone, pool.machineType),
  ])
  const stated = Object.entries(pool.quotas).map(
    ([resource, limit]): Reading => ({ resource, scope: region, limit, usage: 0 }),
  )
  const all = [...listed, ...stated]
  const needs = needsOf(pool, region, cpus, all)
  return { cpus, needs, readings: needs.flatMap((need) => all.find(isSameMetric(need)) ?? []) }
}

/** Stores how much of each quota is used by others than this installation. */
export async function refreshRegion(
  { db, queues }: Store,
  compute: Compute,
  pool: GcePool,
  before: RegionRow,
): Promise<void> {
  const { region } = before
  const readAt = new Date()
  const settled = new Date(readAt.getTime() - LAG_MS)
  try {
    const { cpus, readings } = await readRegion(compute, pool, region, before.cpus)
    const possible = (await listLiveMachines(db, settled)).filter(
      (machine) => machine.pool.project === pool.project && machine.state !== 'planned',
    )
    const certain = possible.filter(
      ({ state, confirmedAt, retiring }) =>
        state !== 'gone' && !retiring && confirmedAt && confirmedAt < settled,
    )
    const quotas = readings.map(({ usage, ...quota }) => {
      const ours = { certain: sumNeeds(certain, quota), possible: sumNeeds(possible, quota) }
      // Google's refusal has shown the last estimate to be too low.
      const last =
        before.block?.code === 'cloud_quota' ? undefined : before.quotas.find(isSameMetric(quota))?.others
      return { ...quota, others: estimateOthers(usage, ours, last) }
    })
    await updateRegion(db, pool, region, { cpus, quotas, readAt, problem: null })
  } catch (error) {
    if (!(error instanceof ComputeError)) throw error
    const code = error.code === 'cloud_unavailable' ? error.code : 'cloud_refused'
    await updateRegion(db, pool, region, { problem: { code, message: error.message } })
  }
  queues.wake([{ queue: 'admission' }])
}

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
