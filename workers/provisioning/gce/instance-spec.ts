import { machineToken } from '../../../db/cloud/machines.ts'
import type { MachineRow } from '../../../db/schema/index.ts'
import { regionOf } from '../../../shared/config/pools.ts'
import type { InstanceSpec } from './compute.ts'
import { SHUTDOWN_SCRIPT, startupScript } from './scripts.ts'

export const INSTALLATION_LABEL = 'oxfleet-installation'
export const MACHINE_LABEL = 'oxfleet-machine'

/** The same each time that it is asked for, so a repeated insert is the same request. */
export function toInstanceSpec(machine: MachineRow, installationId: string, publicUrl: string): InstanceSpec {
  const { id, name, zone, pool } = machine
  const inProject = (path: string, given: string) => (given.includes('/') ? given : `${path}/${given}`)
  const labels = { [INSTALLATION_LABEL]: installationId, [MACHINE_LABEL]: id }
  const script = startupScript({
    url: publicUrl,
    token: machineToken(machine, 'join'),
    setup: pool.setup,
    capabilities: pool.capabilities,
  })
  return {
    name,
    labels,
    machineType: `zones/${zone}/machineTypes/${pool.machineType}`,
    disks: [
      {
        boot: true,
        autoDelete: true,
        initializeParams: {
          sourceImage: inProject('global/images', pool.image),
          diskSizeGb: pool.diskGb,
          diskType: `zones/${zone}/diskTypes/${pool.diskType}`,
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
        subnetwork: pool.subnetwork && inProject(`regions/${regionOf(zone)}/subnetworks`, pool.subnetwork),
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
