import { listLiveMachines } from '../../../db/cloud/machines.ts'
import { updateRegion } from '../../../db/cloud/regions.ts'
import type { RegionRow } from '../../../db/schema/index.ts'
import type { Store } from '../../../db/store/store.ts'
import { estimateOthers, isSameMetric, sumNeeds } from '../../../shared/cloud/quota.ts'
import { isSameTenant } from '../../../shared/cloud/traits.ts'
import type { CloudPool } from '../../../shared/config/pools.ts'
import { CloudError } from '../pools/contract/cloud-error.ts'
import type { PoolDriver } from '../pools/contract/driver.ts'

/** How far a cloud's usage is taken to lag behind a creation or a deletion. */
const LAG_MS = 10_000

/** Stores how much of each quota is used by others than this installation. */
export async function refreshRegion(
  { db, queues }: Store,
  driver: PoolDriver,
  pool: CloudPool,
  before: RegionRow,
): Promise<void> {
  const { region } = before
  const readAt = new Date()
  const settled = new Date(readAt.getTime() - LAG_MS)
  try {
    const { needs, readings } = await driver.capacity(region)
    const possible = (await listLiveMachines(db, settled)).filter(
      (machine) => isSameTenant(machine.pool, pool) && machine.state !== 'planned',
    )
    const certain = possible.filter(
      ({ state, confirmedAt, retiring }) =>
        state !== 'gone' && !retiring && confirmedAt && confirmedAt < settled,
    )
    const quotas = readings.map(({ usage, ...quota }) => {
      const ours = { certain: sumNeeds(certain, quota), possible: sumNeeds(possible, quota) }
      // The cloud's refusal has shown the last estimate to be too low.
      const last =
        before.block?.code === 'cloud_quota' ? undefined : before.quotas.find(isSameMetric(quota))?.others
      return { ...quota, others: estimateOthers(usage, ours, last) }
    })
    await updateRegion(db, pool, region, { needs, quotas, readAt, problem: null })
  } catch (error) {
    if (!(error instanceof CloudError)) throw error
    const code = error.code === 'cloud_unavailable' ? error.code : 'cloud_refused'
    await updateRegion(db, pool, region, { problem: { code, message: error.message } })
  }
  queues.wake([{ queue: 'admission' }])
}
