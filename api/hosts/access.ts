import type { Context, MiddlewareHandler } from 'hono'
import { findMachine, machineToken, tokenSpent } from '../../db/cloud/machines.ts'
import { findHost } from '../../db/hosts/read-hosts.ts'
import { findToken } from '../../db/hosts/tokens.ts'
import type { Db } from '../../db/store/store.ts'
import { bearerOf, matches, revoked, UUID } from '../http/access.ts'
import type { ApiEnv, HostCredential } from '../http/context.ts'

const MACHINE_TOKEN = new RegExp(`^ox([jm])_(${UUID})_`)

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
  if (!machine || !matches(given, machineToken(machine, use))) return undefined
  if (machine.state === 'deleting' || machine.state === 'gone') throw revoked('This VM is being deleted.')
  // Any harness on the VM can read the join token in its metadata, so it is good for nothing once its host has joined.
  if (use === 'join' && path !== '/hosts/join' && (path !== '/hosts/build' || machine.hostId))
    throw tokenSpent()
  return { kind: use === 'join' ? 'joining' : 'machine', id: machine.id, pool: machine.pool.name }
}

/** Whether the caller may act as this host: the operator always, and a token only for the hosts that joined with it. */
export async function speaksFor(c: Context<ApiEnv>, db: Db, hostId: string | null): Promise<boolean> {
  const credential = c.get('credential')
  return !credential || (hostId !== null && (await findHost(db, hostId))?.credentialId === credential.id)
}
