import { regionOf } from '../../../../shared/cloud/traits.ts'
import type { GcePool } from '../../../../shared/config/pools.ts'
import { type Installation, labelsOf, type MachineRef } from '../contract/driver.ts'
import type { InstanceSpec } from './compute.ts'
import { diskTypeOf, imageOf } from './machine-type.ts'
import { SHUTDOWN_SCRIPT, startupScript } from './scripts.ts'

/** The same each time that it is asked for, so a repeated insert is the same request. */
export function toInstanceSpec(
  pool: GcePool,
  { id, name, zone }: MachineRef,
  installation: Installation,
): InstanceSpec {
  const inProject = (path: string, given: string) => (given.includes('/') ? given : `${path}/${given}`)
  const labels = labelsOf(installation, id)
  const script = startupScript(id, installation.publicUrl, pool.capabilities)
  return {
    name,
    labels,
    machineType: `zones/${zone}/machineTypes/${pool.machineType}`,
    disks: [
      {
        boot: true,
        autoDelete: true,
        initializeParams: {
          sourceImage: inProject('global/images', imageOf(pool)),
          diskSizeGb: pool.diskGb,
          diskType: `zones/${zone}/diskTypes/${diskTypeOf(pool)}`,
          labels,
        },
      },
    ],
    networkInterfaces: [
      {
        // A subnetwork implies its network.
        network:
          pool.network || !pool.subnetwork
            ? inProject('global/networks', pool.network ?? 'default')
            : undefined,
        subnetwork:
          pool.subnetwork && inProject(`regions/${regionOf({ pool, zone })}/subnetworks`, pool.subnetwork),
        accessConfigs: pool.externalAddress ? [{ name: 'External NAT', type: 'ONE_TO_ONE_NAT' }] : [],
      },
    ],
    // Harnesses can reach the metadata server, and so whatever a service account can.
    serviceAccounts: pool.serviceAccount
      ? [{ email: pool.serviceAccount, scopes: ['https://www.googleapis.com/auth/cloud-platform'] }]
      : [],
    scheduling: {
      provisioningModel: pool.spot ? 'SPOT' : 'STANDARD',
      ...(pool.spot && { onHostMaintenance: 'TERMINATE' }),
      automaticRestart: false,
      maxRunDuration: { seconds: pool.maxRunSeconds },
      instanceTerminationAction: 'DELETE',
    },
    metadata: {
      items: [
        { key: 'startup-script', value: script },
        { key: 'shutdown-script', value: SHUTDOWN_SCRIPT },
      ],
    },
  }
}
