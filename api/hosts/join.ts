import type { Context } from 'hono'
import { joinMachine, machineToken } from '../../db/cloud/machines.ts'
import { joinHost, retireHost } from '../../db/hosts/membership.ts'
import { countSlots, findShortage } from '../../shared/admission/host-health.ts'
import type { Config } from '../../shared/config/schema.ts'
import type { JoinReceipt, JoinRequest } from '../../shared/contracts/host-protocol.ts'
import { suggest } from '../../shared/contracts/parse.ts'
import { invalidFields } from '../../shared/errors/errors.ts'
import { forbidden } from '../http/access.ts'
import type { ApiContext, ApiEnv } from '../http/context.ts'
import { speaksFor } from './access.ts'

const UNMEASURED_SLOTS = 15

/** The pool of that name, or else the one that a machine joins by default. A `gce` pool makes its own hosts. */
export function findStandingPool(config: Config, name: string | undefined) {
  const pools = config.pools.filter(({ kind }) => kind !== 'gce')
  const pool = name
    ? pools.find((pool) => pool.name === name)
    : (pools.find(({ kind }) => kind === 'joined') ?? pools[0])
  if (pool) return pool
  const names = pools.map(({ name }) => name)
  const message = name
    ? `there is no pool "${name}" that a machine can join${suggest(name, names)}`
    : 'the config has no pool of the kind "joined"'
  throw invalidFields('invalid_request', [{ field: 'pool', message }])
}

export async function join(
  { store, config }: ApiContext,
  c: Context<ApiEnv>,
  request: JoinRequest,
): Promise<JoinReceipt> {
  const { id, name, replaces, sandboxProblem, capabilities } = request
  const credential = c.get('credential')
  if (credential?.kind === 'machine') throw forbidden("A VM's host joins only once.")
  if (credential?.kind === 'joining') {
    return {
      token: machineToken(
        await joinMachine(store, credential.id, { id, sandboxProblem, capabilities }),
        'host',
      ),
    }
  }
  if (credential && request.pool && request.pool !== credential.pool)
    throw forbidden(`This token is for the pool "${credential.pool}".`)
  const pool = findStandingPool(config, request.pool ?? credential?.pool)
  if (replaces && (await speaksFor(c, store.db, replaces))) await retireHost(store, replaces)
  const { machine, vitals = null } = request
  const slots =
    request.slots ??
    pool.slots ??
    (machine ? countSlots(machine, pool.harnessesPerProcess > 1) : UNMEASURED_SLOTS)
  await joinHost(store, {
    id,
    name,
    pool: pool.name,
    slots,
    vitals,
    shortage: vitals && findShortage(vitals, pool, null),
    sandboxProblem,
    capabilities,
    credentialId: credential?.id ?? null,
  })
  return {}
}
