const CPUS = { 'e2-standard-2': 2, 'n2-standard-4': 4, 'n4-standard-2': 2, 'c4a-standard-2': 2 }
const DISK_METRICS = {
  'pd-standard': 'DISKS_TOTAL_GB',
  'pd-balanced': 'SSD_TOTAL_GB',
  'pd-ssd': 'SSD_TOTAL_GB',
  'hyperdisk-balanced': 'HDB_TOTAL_GB',
}

export const cpusOf = (machineType) => CPUS[machineType]
const last = (path) => path.split('/').at(-1)

export function findImage(path) {
  const [, arm] = /projects\/debian-cloud\/global\/images\/family\/debian-13(-arm64)?$/.exec(path) ?? [
    null,
    null,
  ]
  const name = `debian-13-trixie${arm ?? ''}-v20260101`
  return arm === null ? undefined : { name, architecture: arm ? 'ARM64' : 'X86_64', diskSizeGb: '10' }
}

/** What Compute Engine would refuse of an instance. */
export function findInvalidField(
  { name, labels = {}, machineType, disks, networkInterfaces, scheduling = {}, metadata },
  zone,
) {
  const seconds = Number(scheduling.maxRunDuration?.seconds ?? 30)
  const { diskType, sourceImage } = disks[0].initializeParams
  const checks = {
    name: /^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$/.test(name),
    labels: Object.entries(labels).every(
      ([key, value]) => /^[a-z][-\w]{0,62}$/.test(key) && /^[-a-z0-9_]{0,63}$/.test(value),
    ),
    machineType:
      machineType === `zones/${zone}/machineTypes/${last(machineType)}` && cpusOf(last(machineType)),
    'disks[0].initializeParams.diskType':
      disks[0].boot &&
      diskType.startsWith(`zones/${zone}/diskTypes/`) &&
      /^(n4|c4a)-/.test(last(machineType)) === diskType.includes('hyperdisk'),
    'disks[0].initializeParams.sourceImage':
      findImage(sourceImage)?.architecture === (last(machineType).startsWith('c4a-') ? 'ARM64' : 'X86_64'),
    'networkInterfaces[0].network': /(^|\/)global\/networks\/default$/.test(networkInterfaces[0].network),
    'scheduling.maxRunDuration':
      seconds >= 30 &&
      seconds <= 120 * 86_400 &&
      (!scheduling.maxRunDuration || scheduling.instanceTerminationAction),
    'scheduling.automaticRestart':
      scheduling.provisioningModel !== 'SPOT' || scheduling.automaticRestart === false,
    metadata: metadata.items.every(
      ({ key, value }) => /^[\w-]{1,127}$/.test(key) && value.length <= 256 * 1024,
    ),
  }
  return Object.keys(checks).find((field) => !checks[field])
}

/** By quota metric. */
export function usageOf({
  machineType,
  disks: [{ initializeParams: disk }],
  networkInterfaces: [{ accessConfigs = [] }],
}) {
  const cpus = cpusOf(last(machineType))
  const metric = { e2: 'CPUS', n2: 'N2_CPUS', n4: 'CPUS_PER_VM_FAMILY', c4: 'CPUS_PER_VM_FAMILY' }[
    last(machineType).slice(0, 2)
  ]
  return {
    [metric]: cpus,
    CPUS_ALL_REGIONS: cpus,
    IN_USE_ADDRESSES: accessConfigs.length,
    [DISK_METRICS[last(disk.diskType)]]: Number(disk.diskSizeGb),
    INSTANCES: 1,
  }
}
