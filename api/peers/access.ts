import type { Context, MiddlewareHandler } from 'hono'
import { listPeerRows, notePeerSeen } from '../../db/hosts/peers.ts'
import { findToken } from '../../db/hosts/tokens.ts'
import type { DispatchRow, LeaseRow, TokenRow } from '../../db/schema/index.ts'
import { getDispatchRow, getLease } from '../../db/store/rows.ts'
import type { Db } from '../../db/store/store.ts'
import { mayWorkIn } from '../../shared/admission/peers.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import { hasCode } from '../../shared/errors/errors.ts'
import { bearerOf, forbidden, matches, revoked, UUID } from '../http/access.ts'
import type { ApiContext, ApiEnv } from '../http/context.ts'

const OPEN_TO_PEERS = /^\/(peers\/.|artifacts\/.|agent-context$)/
const OPEN_TO_KEYS = new RegExp(`^/peers/leases/(${UUID})/(source[.]git/|artifact$)`)

/** An agent behind MCP does not know its own token, so its git and curl get this. */
export const workKey = ({ secret }: LeaseRow): string => `oxw_${secret}`

export async function identifyPeer(db: Db, given: string | undefined): Promise<TokenRow | undefined> {
  const token = given?.startsWith('oxp_') ? await findToken(db, given) : undefined
  if (token?.revokedAt) throw revoked(`The token of "${token.name}" has been revoked.`)
  if (token) await notePeerSeen(db, token.id)
  return token
}

async function identifyKey(db: Db, given: string | undefined, path: string): Promise<TokenRow | undefined> {
  const [, id] = OPEN_TO_KEYS.exec(path) ?? []
  if (!id || !given?.startsWith('oxw_')) return undefined
  const lease = await getLease(db, id).catch((error) =>
    hasCode(error, 'not_found') ? undefined : Promise.reject(error),
  )
  return lease && matches(given, workKey(lease))
    ? (await listPeerRows(db)).find(({ name }) => name === lease.peer)
    : undefined
}

/** Lets a peer into the peers' routes. Everything else is for `otherwise` to decide. */
export const admitPeers =
  (db: Db, otherwise: MiddlewareHandler): MiddlewareHandler<ApiEnv> =>
  async (c, next) => {
    const [given, { path }] = [bearerOf(c), c.req]
    const peer = (await identifyPeer(db, given)) ?? (await identifyKey(db, given, path))
    if (!peer) return otherwise(c, next)
    if (!OPEN_TO_PEERS.test(path)) throw forbidden("This is the operator's to do, and the token is a peer's.")
    c.set('peer', peer)
    return next()
  }

export function peerOf(c: Context<ApiEnv>): TokenRow {
  const peer = c.get('peer')
  if (!peer) throw forbidden('This needs a peer\'s token; "oxfleet token --mint NAME --peer" makes one.')
  return peer
}

export async function getOwnLease(db: Db, peer: TokenRow, id: string): Promise<LeaseRow> {
  const lease = await getLease(db, id)
  if (lease.peer !== peer.name) throw forbidden("The lease is another's.")
  return lease
}

/** The dispatch, for the operator or for its coordinator. Once it has ended, its coordinator may only read it. */
export async function getCoordinated(
  { store: { db }, config }: ApiContext,
  peer: TokenRow | undefined,
  id: string,
  use: 'read' | 'change',
): Promise<DispatchRow> {
  const dispatch = await getDispatchRow(db, id)
  if (peer && dispatch.coordinator !== peer.name)
    throw forbidden(`${peer.name} is not the coordinator of this dispatch.`)
  if (peer && !mayWorkIn(peer, dispatch.repository, config))
    throw forbidden(`The token of ${peer.name} is for other repositories.`)
  if (peer && use === 'change' && isFinal(dispatch.state))
    throw forbidden("The dispatch has ended, and so has its coordinator's role.")
  return dispatch
}
