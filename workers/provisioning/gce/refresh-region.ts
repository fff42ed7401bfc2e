import { listLiveMachines } from '../../../db/cloud/machines.ts'
import { updateRegion } from '../../../db/cloud/regions.ts'
import type { RegionRow } from '../../../db/schema/index.ts'
import type { Store } from '../../../db/store/store.ts'
import { estimateOthers, isSameMetric, needsOf, type Reading, sumNeeds } from '../../../shared/cloud/quota.ts'
import { type GcePool, regionOf } from '../../../shared/config/pools.ts'
import type { Compute } from './compute.ts'
import { ComputeError } from './compute-error.ts'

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
