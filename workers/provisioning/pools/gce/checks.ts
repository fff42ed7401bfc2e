import type { GcePool } from '../../../../shared/config/pools.ts'
import { OxfleetError } from '../../../../shared/errors/errors.ts'
import type { Installation, PoolDriver } from '../contract/driver.ts'
import type { Compute } from './compute.ts'
import { diskTypeOf, imageOf, isArm, needsHyperdisk } from './machine-type.ts'

const refuse = (message: string) => new OxfleetError('invalid_config', message)

export const checksOf = (
  pool: GcePool,
  compute: Compute,
  { publicUrl }: Installation,
): PoolDriver['checks'] => ({
  async credentials() {
    const lapsing =
      'Once they lapse, VMs can be neither made nor deleted, and those that run stop themselves and leave their disks.'
    if (pool.accessTokenEnv) return `Warning: an access token lasts about an hour. ${lapsing}`
    return (await compute.isPerson())
      ? `Warning: these are a person's credentials, which an organisation's session limit can end overnight. ${lapsing} Use a service account.`
      : 'They do not depend on a sign-in.'
  },

  async VMs() {
    const { machineType, diskGb } = pool
    for (const zone of pool.zones) await compute.countCpus(zone, machineType)
    if (needsHyperdisk(pool) && diskTypeOf(pool).startsWith('pd-'))
      throw refuse(`${machineType} cannot have a ${pool.diskType} disk. Leave diskType out.`)
    const { name, architecture, diskSizeGb } = await compute.readImage(imageOf(pool))
    if (/^(ARM64|X86_64)$/.test(architecture ?? '') && (architecture === 'ARM64') !== isArm(pool))
      throw refuse(`The image ${name} is for ${architecture}, and ${machineType} is not.`)
    if (diskSizeGb > diskGb) throw refuse(`The image ${name} needs a diskGb of ${diskSizeGb}, not ${diskGb}.`)
    if (/^(localhost|127\.[\d.]+|\[::1\]|0\.0\.0\.0)$/.test(new URL(publicUrl).hostname))
      throw refuse(`The image ${name} fits, but on a VM the publicUrl ${publicUrl} leads to the VM itself.`)
    return `${machineType} is in every zone, and boots ${name} from a ${diskTypeOf(pool)} disk.`
  },
})
