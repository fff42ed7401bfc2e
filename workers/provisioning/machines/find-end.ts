import type { MachineSituation } from '../../../db/cloud/machines.ts'
import { lacksSandbox } from '../../../shared/admission/choose-host.ts'
import { cloudOf } from '../../../shared/cloud/traits.ts'
import { cloudPools } from '../../../shared/config/pools.ts'
import type { Config } from '../../../shared/config/schema.ts'
import type { Failure } from '../../../shared/contracts/receipts.ts'
import type { Sighting } from '../pools/contract/driver.ts'

/** Enough to save the work before the cloud ends a machine at its `maxRunSeconds`. */
const LAST_MS = 3 * 60_000
const CREATION_PATIENCE_MS = 2 * 60_000
/** For admission to give a machine the children that waited for it. */
const AWAITED_MS = 10_000

/** Why a machine should go, if it should. `stall` is what keeps it from starting now. */
export function findEnd(
  { machine, host, liveLeases, lastUsedAt }: MachineSituation,
  stall: Failure | undefined,
  config: Config,
  now: Date,
): Failure | undefined {
  const { pool, createdAt, confirmedAt, awaitedAt } = machine
  const { noun } = cloudOf(pool)
  const since = (time: Date) => now.getTime() - time.getTime()
  const current = cloudPools(config).find(({ name, kind }) => name === pool.name && kind === pool.kind)
  if (!current) return { code: 'pool_removed', message: 'Its pool is no longer in the config.' }
  if (host && host.state !== 'ready') return { code: 'host_lost', message: `Its host is ${host.state}.` }
  const isWanted = liveLeases.length > 0 || (awaitedAt !== null && since(awaitedAt) < AWAITED_MS)
  if (!isWanted && (!host || since(lastUsedAt) >= current.idleSeconds * 1000))
    return { code: 'idle', message: 'No child needs it.' }
  if (!confirmedAt && machine.error && since(createdAt) > CREATION_PATIENCE_MS)
    return { code: 'cloud_unavailable', message: `A ${noun} could not be made. ${machine.error.message}` }
  if (!host && confirmedAt && since(confirmedAt) > current.joinSeconds * 1000) {
    const cause = machine.error?.message ?? '`oxfleet doctor` checks that it can start and reach publicUrl.'
    return (
      stall ?? {
        code: 'never_joined',
        message: `A ${noun} did not join within ${current.joinSeconds} s. ${cause}`,
      }
    )
  }
  if (host && liveLeases.some(({ sandbox }) => lacksSandbox(host, sandbox)))
    return { code: 'no_sandbox', message: `A ${noun} has no sandbox: ${host.sandboxProblem}` }
  if (since(createdAt) > pool.maxRunSeconds * 1000 - LAST_MS)
    return { code: 'too_old', message: 'It is near the end of its maxRunSeconds.' }
  return undefined
}

/** What its cloud says of a machine's end. One that never joined counts against its region. */
export function endOf({ pool, hostId }: MachineSituation['machine'], { end }: Sighting): Failure | undefined {
  if (!end || hostId || end.code === 'never_joined' || end.code === 'cloud_refused') return end
  return { code: 'never_joined', message: `A ${cloudOf(pool).noun} ended before it joined. ${end.message}` }
}
