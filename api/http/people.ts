import { randomBytes } from 'node:crypto'
import type { Context, MiddlewareHandler } from 'hono'
import { z } from 'zod'
import { addSignIn, endSignIn, findSignIn } from '../../db/hosts/sign-ins.ts'
import { findToken } from '../../db/hosts/tokens.ts'
import type { TokenRow } from '../../db/schema/index.ts'
import type { Db } from '../../db/store/store.ts'
import { sha256 } from '../../shared/runtime/digest.ts'
import { bearerOf, forbidden, matches, revoked, unauthorized } from './access.ts'
import type { ApiContext, ApiEnv, App } from './context.ts'
import { route } from './route.ts'

const KEY_PREFIX = 'oxb_'
const NEEDS_TOKEN = /^\/(hosts\/|sign-in$)/
const OPERATORS_OWN = /^\/(hosts|admin|fleet\/tokens|goals\/[^/]+\/policy)(\/|$)/

/** With no `user`, the operator. */
interface Person {
  user: TokenRow | undefined
}

export async function identifyUser(db: Db, given: string | undefined): Promise<TokenRow | undefined> {
  const token = given?.startsWith('oxu_') ? await findToken(db, given) : undefined
  if (token?.revokedAt) throw revoked(`The token of "${token.name}" has been revoked.`)
  return token
}

/** The context in which what a caller does is noted as theirs. */
export function actingFor(api: ApiContext, c: Context<ApiEnv>): ApiContext {
  const holder = c.get('user') ?? c.get('peer')
  return { ...api, store: { ...api.store, by: holder ? `${holder.kind}:${holder.name}` : 'operator' } }
}

/** A new operator token ends every sign-in. */
const digestOfKey = (key: string | undefined, operatorToken: string) => sha256(`${operatorToken} ${key}`)

/** Takes the operator's or a user's token, or the key of a browser that has signed in with one. */
export const admitPeople =
  (db: Db, operatorToken: string): MiddlewareHandler<ApiEnv> =>
  async (c, next) => {
    const { method, path } = c.req
    const given = bearerOf(c)
    async function identify(): Promise<Person | undefined> {
      if (given?.startsWith(KEY_PREFIX))
        return NEEDS_TOKEN.test(path) ? undefined : findSignIn(db, digestOfKey(given, operatorToken))
      const user = await identifyUser(db, given)
      return user || matches(given, operatorToken) ? { user } : undefined
    }
    const person = await identify()
    if (!person) throw unauthorized('Send the operator token, or your own, as "Authorization: Bearer TOKEN".')

    const { user } = person
    if (user && OPERATORS_OWN.test(path))
      throw forbidden(`This is the operator's to do, and the token is ${user.name}'s.`)
    if (user?.isReadOnly && method !== 'GET' && method !== 'HEAD' && !/^\/sign-(in|out)$/.test(path))
      throw forbidden(`The token of ${user.name} is read-only.`)
    c.set('user', user)
    return next()
  }

/** The console keeps its key where only its own origin can read it. A cookie would go to every port of the host. */
export function signInRoutes(app: App, db: Db, operatorToken: string): void {
  route(app, 'POST /sign-in', {
    summary: 'Trade a token for a key that lasts 30 days',
    returns: z.object({ key: z.string() }),
    handle: async ({ c }) => {
      const key = KEY_PREFIX + randomBytes(24).toString('hex')
      await addSignIn(db, digestOfKey(key, operatorToken), c.get('user')?.id)
      return { key }
    },
  })

  route(app, 'POST /sign-out', {
    summary: 'End the key with which this is sent',
    returns: z.object({}),
    handle: ({ c }) => endSignIn(db, digestOfKey(bearerOf(c), operatorToken)).then(() => ({})),
  })
}
