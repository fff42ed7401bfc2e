import { countFitting, explainUnknownQuota, isSameMetric } from '../../shared/cloud/quota.ts'
import { type GcePool, regionOf } from '../../shared/config/pools.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { count } from '../../shared/text/text.ts'
import type { Cloud } from '../../workers/provisioning/gce/compute.ts'
import { readRegion } from '../../workers/provisioning/gce/refresh-region.ts'
import { table } from '../output/terminal.ts'

/** The quota as Google has it now, and how many more VMs fit. It throws when none does. */
export async function examineRegion(cloud: Cloud, pool: GcePool, region: string): Promise<string> {
  const { needs, readings } = await readRegion(cloud(pool), pool, region)
  for (const zone of pool.zones.filter((zone) => regionOf(zone) === region))
    await cloud(pool).countCpus(zone, pool.machineType)
  const used = needs.map(({ resource }) => resource)
  const stray = Object.keys({ ...pool.headroom, ...pool.quotas }).find((metric) => !used.includes(metric))
  if (stray)
    throw new OxfleetError(
      'invalid_config',
      `The pool sets a figure for ${stray}, but its VMs use only ${used.join(', ')}.`,
    )
  const quotas = needs.map((need) => {
    const reading = readings.find(isSameMetric(need))
    if (!reading) throw new OxfleetError('quota_unknown', explainUnknownQuota(need))
    return { ...need, ...reading, fitting: countFitting(pool, need, reading.limit, reading.usage) }
  })
  const tightest = quotas.reduce((a, b) => (b.fitting < a.fitting ? b : a))
  const rows = quotas.map(({ resource, scope, limit, usage, amount, fitting }) =>
    [resource, scope, limit, usage, pool.headroom[resource] ?? 0, amount, fitting].map(String),
  )
  const cap =
    pool.maxVms !== undefined && pool.maxVms < tightest.fitting ? ` maxVms allows ${pool.maxVms} in all.` : ''
  const text = [
    `Room for ${count(tightest.fitting, 'more VM')} of ${pool.machineType}, with ${count(tightest.fitting * pool.slots, 'slot')}; ${tightest.resource} binds.${cap}`,
    table([['QUOTA', 'SCOPE', 'LIMIT', 'USED', 'HEADROOM', 'PER VM', 'VMS'], ...rows]),
  ].join('\n')
  if (tightest.fitting === 0) throw new OxfleetError('cloud_quota', text)
  return text
}
