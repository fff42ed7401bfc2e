import type { Context, MiddlewareHandler } from 'hono'
import { findMachine, joinMachine, machineToken, tokenSpent } from '../../db/cloud/machines.ts'
import { joinHost, retireHost } from '../../db/hosts/membership.ts'
import { findHost } from '../../db/hosts/read-hosts.ts'
import { findToken } from '../../db/hosts/tokens.ts'
import type { Db } from '../../db/store/store.ts'
import { countSlots, findShortage } from '../../shared/admission/host-health.ts'
import { isCloudPool } from '../../shared/config/pools.ts'
import type { Config } from '../../shared/config/schema.ts'
import type { JoinReceipt, JoinRequest } from '../../shared/contracts/host-protocol.ts'
import { suggest } from '../../shared/contracts/parse.ts'
import { invalidFields } from '../../shared/errors/errors.ts'
import { sha256 } from '../../shared/runtime/digest.ts'
import { bearerOf, forbidden, matches, revoked, UUID } from '../http/access.ts'
import type { ApiContext, ApiEnv, HostCredential } from '../http/context.ts'

const UNMEASURED_SLOTS = 15

/** The pool of that name, or else the one that a machine joins by default. A cloud's pool makes its own hosts. */
export function findStandingPool(config: Config, name: string | undefined) {
  const pools = config.pools.filter((pool) => !isCloudPool(pool))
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
  if (credential?.kind === 'machine') throw forbidden("A machine's host joins only once.")
  if (credential?.kind === 'joining') {
    const joined = await joinMachine(store, credential.id, { id, sandboxProblem, capabilities })
    return { token: machineToken(joined, 'host') }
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

const MACHINE_TOKEN = new RegExp(`^ox([jm])_(${UUID})_`)
/** What a join token opens. A host may ask to join again, in case the answer was lost. */
const ONCE_JOINED = ['/hosts/join', '/hosts/paid-seconds']
const BEFORE_JOINING = [...ONCE_JOINED, '/hosts/setup', '/hosts/build']

/** Lets a host's token into the hosts' routes. Everything else is for `otherwise` to decide. */
export const admitHosts =
  (db: Db, otherwise: MiddlewareHandler): MiddlewareHandler<ApiEnv> =>
  async (c, next) => {
    const { path } = c.req
    const credential = path.startsWith('/hosts/') ? await identify(db, bearerOf(c) ?? '', path) : undefined
    if (!credential) return otherwise(c, next)
    c.set('credential', credential)
    return next()
  }

async function identify(db: Db, given: string, path: string): Promise<HostCredential | undefined> {
  if (given.startsWith('oxh_')) {
    const token = await findToken(db, given)
    if (token?.revokedAt) throw revoked(`The token "${token.name}" has been revoked.`)
    return token?.pool ? { kind: 'token', id: token.id, pool: token.pool } : undefined
  }
  const [, letter, id] = MACHINE_TOKEN.exec(given) ?? []
  const use = letter === 'j' ? 'join' : 'host'
  const machine = id ? await findMachine(db, id) : undefined
  if (!machine) return undefined
  const isOwnToken = use === 'join' && sha256(given) === machine.joinDigest
  if (!isOwnToken && !matches(given, machineToken(machine, use))) return undefined
  if (machine.state === 'deleting' || machine.state === 'gone')
    throw revoked('This machine is being deleted.')
  if (use === 'join' && !(machine.hostId ? ONCE_JOINED : BEFORE_JOINING).includes(path)) throw tokenSpent()
  return { kind: use === 'join' ? 'joining' : 'machine', id: machine.id, pool: machine.pool.name }
}

/** Whether the caller may act as this host: the operator always, and a token only for the hosts that joined with it. */
export async function speaksFor(c: Context<ApiEnv>, db: Db, hostId: string | null): Promise<boolean> {
  const credential = c.get('credential')
  return !credential || (hostId !== null && (await findHost(db, hostId))?.credentialId === credential.id)
}
