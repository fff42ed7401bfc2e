import type { Context, MiddlewareHandler } from 'hono'
import { getCookie, setCookie } from 'hono/cookie'
import { findToken, findTokenById } from '../../db/hosts/tokens.ts'
import type { TokenRow } from '../../db/schema/index.ts'
import type { Db } from '../../db/store/store.ts'
import { OxfleetError, unlessCode } from '../../shared/errors/errors.ts'
import { sha256 } from '../../shared/runtime/digest.ts'
import { bearerOf, forbidden, matches, revoked, UUID, unauthorized } from './access.ts'
import type { ApiContext, ApiEnv } from './context.ts'
import { signInPage } from './sign-in-page.ts'

const COOKIE_SECONDS = 30 * 86_400
const USER_COOKIE = new RegExp(`^(${UUID})[.](\\w+)$`)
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

/**
 * Takes the operator's or a user's token as a bearer token. A browser signs in with `?token=` on a page and gets a cookie.
 * Cookies go to every port of a host, so this one is not the token, has a name of its own, and is no use to a host.
 */
export function admitPeople(db: Db, operatorToken: string): MiddlewareHandler<ApiEnv> {
  const cookieName = `oxfleet-${sha256(`name ${operatorToken}`).slice(0, 8)}`
  const cookieOf = ({ user }: Person) =>
    user
      ? `${user.id}.${sha256(`cookie ${operatorToken} ${user.digest}`)}`
      : sha256(`cookie ${operatorToken}`)

  async function byToken(given: string | undefined): Promise<Person | undefined> {
    const user = await identifyUser(db, given)
    return user || matches(given, operatorToken) ? { user } : undefined
  }

  async function byCookie(given: string | undefined): Promise<Person | undefined> {
    const [, id] = USER_COOKIE.exec(given ?? '') ?? []
    const user = id ? await findTokenById(db, id) : undefined
    return !user?.revokedAt && matches(given, cookieOf({ user })) ? { user } : undefined
  }

  return async (c, next) => {
    const { method, path } = c.req
    const isRead = method === 'GET' || method === 'HEAD'
    const isPage = isRead && /^\/(chat|admin)(\/|$)/.test(path)
    const given = isPage ? c.req.query('token')?.trim() : undefined
    const bearer = await byToken(bearerOf(c))
    const signingIn = !bearer && (await byToken(given).catch(unlessCode('token_revoked')))
    if (signingIn) {
      const secure = c.req.header('x-forwarded-proto') === 'https'
      setCookie(c, cookieName, cookieOf(signingIn), {
        httpOnly: true,
        sameSite: 'Strict',
        maxAge: COOKIE_SECONDS,
        secure,
      })
      return c.redirect(new URL(c.req.url).pathname)
    }
    const person =
      bearer ?? (path.startsWith('/hosts/') ? undefined : await byCookie(getCookie(c, cookieName)))
    if (!person && isPage && c.req.header('accept')?.includes('text/html'))
      return signInPage(c, given !== undefined)
    if (!person) throw unauthorized('Send the operator token, or your own, as "Authorization: Bearer TOKEN".')
    if (!bearer && !isRead && !isFromOwnPage(c))
      throw new OxfleetError('wrong_origin', 'The cookie is good for changes only from the console.')

    const { user } = person
    if (user && OPERATORS_OWN.test(path))
      throw forbidden(`This is the operator's to do, and the token is ${user.name}'s.`)
    if (user?.isReadOnly && !isRead) throw forbidden(`The token of ${user.name} is read-only.`)
    c.set('user', user)
    return next()
  }
}

/** SameSite does not keep out a page on another port. Behind a proxy that rewrites Host, only the browser can tell. */
function isFromOwnPage(c: Context): boolean {
  const origin = c.req.header('origin') ?? ''
  if (!URL.canParse(origin)) return false
  return new URL(origin).host === c.req.header('host') || c.req.header('sec-fetch-site') === 'same-origin'
}
