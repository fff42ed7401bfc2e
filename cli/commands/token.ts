import { mintedToken, tokenView } from '../../shared/contracts/fleet.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { oneLine } from '../../shared/text/text.ts'
import { withServer } from '../fleet/connect.ts'
import { locateRepository } from '../input/find-repository.ts'
import type { CommonFlags } from '../input/settings.ts'
import { listing, notify, show } from '../output/terminal.ts'
import { findById } from './find-receipt.ts'

export function token(
  flags: CommonFlags & {
    mint?: string
    pool?: string
    peer?: boolean
    user?: boolean
    readOnly?: boolean
    capability?: string[]
    repo?: string[]
    revoke?: string
  },
): Promise<number> {
  const { mint: name, pool, revoke, peer, user, readOnly, capability: capabilities, repo } = flags
  if (name !== undefined && revoke !== undefined)
    throw new OxfleetError('bad_usage', 'Give --mint or --revoke, not both.')
  if ((pool !== undefined || peer || user) && name === undefined)
    throw new OxfleetError('bad_usage', '--pool, --peer and --user go with --mint.')
  if (user ? peer || pool !== undefined : readOnly)
    throw new OxfleetError('bad_usage', '--read-only goes with --user, and --pool and --peer do not.')
  if (peer ? pool !== undefined : capabilities || repo) {
    throw new OxfleetError(
      'bad_usage',
      "--pool is for a host's token, and --capability and --repo are for a --peer.",
    )
  }
  const request = peer
    ? { kind: 'peer', name, capabilities, repositories: repo?.map((one) => locateRepository(one, '.')) }
    : user
      ? { kind: 'user', name, isReadOnly: readOnly }
      : { name, pool }
  return withServer({ ...flags, mayBeFirst: name !== undefined }, async ({ client }) => {
    if (name !== undefined) {
      const minted = await client.send('POST', '/fleet/tokens', request, mintedToken)
      const use = peer
        ? `is the OXFLEET_TOKEN of the peer "${name}"`
        : user
          ? `is the OXFLEET_TOKEN of ${name}, who also signs in to the console with it`
          : `lets machines join the pool "${minted.pool}", as their OXFLEET_TOKEN`
      notify(`Token ${minted.id} ${use}. It is shown only now.`)
      return show(flags, minted, minted.token)
    }
    const items = await client.list('/fleet/tokens', tokenView)
    if (revoke !== undefined) {
      const { id } = findById(items, revoke, 'token')
      const revoked = await client.send('POST', `/fleet/tokens/${id}/revoke`, {}, tokenView)
      return show(flags, revoked, `The token "${oneLine(revoked.name)}" is revoked.`)
    }
    const rows = items.map(({ id, kind, name, pool, isReadOnly, revokedAt }) => [
      id,
      oneLine(name),
      pool ?? `(a ${isReadOnly ? 'read-only ' : ''}${kind})`,
      revokedAt ? 'revoked' : 'good',
    ])
    return show(
      flags,
      { items },
      listing(['TOKEN', 'NAME', 'POOL', 'STATE'], rows, 'No token has been minted.'),
    )
  })
}
