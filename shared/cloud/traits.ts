import type { CloudPool } from '../config/pools.ts'
import { parseQuantity } from '../units/quantity.ts'

/** All that is known of a kind of pool outside its driver. */
export interface CloudTraits {
  /** What its users call a machine. */
  noun: string
  /** Pools with the same tenant draw on the same quotas, and see each other's machines. */
  tenant: string
  /** Where its machines may be, in the order in which they are tried. */
  zones: readonly string[]
  /** Where a zone's quotas are counted. */
  regionOf(zone: string): string
  maxMachines: number
  /** A machine is billed for at least this long. */
  minimumMs: number
  /** How much of a quota is to be left free. */
  headroomOf(resource: string): number
}

export function cloudOf(pool: CloudPool): CloudTraits {
  switch (pool.kind) {
    case 'gce':
      return {
        noun: 'VM',
        tenant: pool.project,
        zones: [...new Set(pool.zones)],
        regionOf: (zone) => zone.replace(/-[a-z]$/, ''),
        maxMachines: pool.maxVms ?? Number.POSITIVE_INFINITY,
        minimumMs: 60_000,
        headroomOf: (resource) => pool.headroom[resource] ?? 0,
      }
    case 'kubernetes':
      return {
        noun: 'Pod',
        tenant: `${pool.context ?? pool.kubeconfig ?? 'cluster'}:${pool.namespace}`,
        zones: [pool.namespace],
        regionOf: (namespace) => namespace,
        maxMachines: pool.maxPods ?? Number.POSITIVE_INFINITY,
        minimumMs: 0,
        headroomOf: (resource) => parseQuantity(pool.headroom[resource] ?? '0'),
      }
  }
}

export const regionOf = ({ pool, zone }: { pool: CloudPool; zone: string }): string =>
  cloudOf(pool).regionOf(zone)

export const regionsOf = (pool: CloudPool): string[] => [
  ...new Set(cloudOf(pool).zones.map((zone) => regionOf({ pool, zone }))),
]

export const zonesIn = (pool: CloudPool, region: string): string[] =>
  cloudOf(pool).zones.filter((zone) => regionOf({ pool, zone }) === region)

export const isSameTenant = (a: CloudPool, b: CloudPool): boolean =>
  a.kind === b.kind && cloudOf(a).tenant === cloudOf(b).tenant
