import type { MachineSituation } from '../../../db/cloud/machines.ts'
import { lacksSandbox } from '../../../shared/admission/choose-host.ts'
import type { Config } from '../../../shared/config/schema.ts'
import type { Failure } from '../../../shared/contracts/receipts.ts'

/** Enough to save the work before Google deletes the VM at the end of its `maxRunSeconds`. */
const LAST_MS = 3 * 60_000
const INSERT_PATIENCE_MS = 2 * 60_000

/** Why a machine should go, if it should. */
export function findEnd(
  { machine, host, liveLeases, lastUsedAt }: MachineSituation,
  config: Config,
  now: Date,
): Failure | undefined {
  const { pool, createdAt, confirmedAt } = machine
  const since = (time: Date) => now.getTime() - time.getTime()
  const current = config.pools.find(({ name }) => name === pool.name)
  if (current?.kind !== 'gce')
    return { code: 'pool_removed', message: 'Its pool is no longer in the config.' }
  if (host && host.state !== 'ready') return { code: 'host_lost', message: `Its host is ${host.state}.` }
  if (liveLeases.length === 0 && (!host || since(lastUsedAt) >= current.idleSeconds * 1000)) {
    return { code: 'idle', message: 'No child needs it.' }
  }
  if (!confirmedAt && machine.error && since(createdAt) > INSERT_PATIENCE_MS) {
    return { code: 'cloud_unavailable', message: `A VM could not be made. ${machine.error.message}` }
  }
  if (!host && confirmedAt && since(confirmedAt) > current.joinSeconds * 1000) {
    return {
      code: 'never_joined',
      message: `A VM did not join within ${current.joinSeconds} s. Check that it can reach publicUrl.`,
    }
  }
  if (host && liveLeases.some(({ sandbox }) => lacksSandbox(host, sandbox))) {
    return { code: 'no_sandbox', message: `A VM has no sandbox: ${host.sandboxProblem}` }
  }
  if (since(createdAt) > pool.maxRunSeconds * 1000 - LAST_MS)
    return { code: 'too_old', message: 'It is near the end of its maxRunSeconds.' }
  return undefined
}
