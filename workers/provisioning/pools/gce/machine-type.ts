import type { Metric, Need } from '../../../../shared/cloud/quota.ts'
import { isSameMetric } from '../../../../shared/cloud/quota.ts'
import type { GcePool } from '../../../../shared/config/pools.ts'

export const GLOBAL = 'global'

const OWN_METRIC = ['n2', 'n2d', 't2a', 't2d', 'c2', 'c2d', 'c3', 'm1', 'm2', 'm3', 'a2']
const SHARED_METRIC = ['n1', 'e2', 'f1', 'g1', 'custom']
const DISK_METRICS = {
  'pd-standard': 'DISKS_TOTAL_GB',
  'pd-balanced': 'SSD_TOTAL_GB',
  'pd-ssd': 'SSD_TOTAL_GB',
  'hyperdisk-balanced': 'HDB_TOTAL_GB',
}

/** T2A, C4A, N4A and A4X. */
export const isArm = ({ machineType }: GcePool): boolean => /^([a-z]\d+a|a4x)-/.test(machineType)

/** The fourth generation and later, and bare metal, cannot have a Persistent Disk. */
export const needsHyperdisk = ({ machineType }: GcePool): boolean => /^[a-z][4-9]|-metal$/.test(machineType)

export const diskTypeOf = (pool: GcePool) =>
  pool.diskType ?? (needsHyperdisk(pool) ? 'hyperdisk-balanced' : 'pd-balanced')

export const imageOf = (pool: GcePool): string =>
  pool.image ?? `projects/debian-cloud/global/images/family/debian-13${isArm(pool) ? '-arm64' : ''}`

/** What one VM takes. Which quotas that is depends in part on which ones the project has. */
export function needsOf(
  pool: GcePool,
  region: string,
  cpus: number,
  known: readonly (Metric & { limit: number })[],
): Need[] {
  const need = (resource: string, amount: number, scope = region): Need => ({ resource, scope, amount })
  const ifKnown = (optional: Need) => (known.some(isSameMetric(optional)) ? [optional] : [])
  const [family = ''] = pool.machineType.split('-')
  const metric = SHARED_METRIC.includes(family)
    ? 'CPUS'
    : OWN_METRIC.includes(family)
      ? `${family.toUpperCase()}_CPUS`
      : 'CPUS_PER_VM_FAMILY'
  // Spot VMs use the standard quota until a project has been granted one of their own.
  const spot = need('PREEMPTIBLE_CPUS', cpus)
  const isSpot = pool.spot && Boolean(known.find(isSameMetric(spot))?.limit)
  return [
    ...(isSpot ? [spot] : [need(metric, cpus), ...(family === 'e2' ? ifKnown(need('E2_CPUS', cpus)) : [])]),
    ...ifKnown(need('CPUS_ALL_REGIONS', cpus, GLOBAL)),
    ...(pool.externalAddress ? [need('IN_USE_ADDRESSES', 1)] : []),
    need(DISK_METRICS[diskTypeOf(pool)], pool.diskGb),
    need('INSTANCES', 1),
  ]
}
