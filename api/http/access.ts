import { timingSafeEqual } from 'node:crypto'
import type { Context, MiddlewareHandler } from 'hono'
import { getCookie, setCookie } from 'hono/cookie'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { sha256 } from '../../shared/runtime/digest.ts'
import { signInPage } from './sign-in-page.ts'

const COOKIE_SECONDS = 30 * 86_400

export const matches = (given: string | undefined, secret: string): boolean =>
  given !== undefined && timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(secret)))

export const bearerOf = (c: Context): string | undefined =>
  /^Bearer +(.+)$/i.exec(c.req.header('authorization') ?? '')?.[1]

export const unauthorized = (message: string) => new OxfleetError('unauthorized', message)

export const revoked = (message: string) => new OxfleetError('token_revoked', message)
export const forbidden = (message: string) => new OxfleetError('forbidden', message)

/** An id within a key or a path. */
export const UUID = '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}'

/**
 * Takes the operator token as a bearer token. A browser signs in with `?token=` on a page and gets a cookie.
 * Cookies go to every port of a host, so this one is not the token, has a name of its own, and is no use to a host.
 */
export function requireOperator(token: string): MiddlewareHandler {
  const cookie = { name: `oxfleet-${sha256(`name ${token}`).slice(0, 8)}`, value: sha256(`cookie ${token}`) }
  return async (c, next) => {
    if (matches(bearerOf(c), token)) return next()
    const { method, path } = c.req
    const isRead = method === 'GET' || method === 'HEAD'
    const isPage = isRead && /^\/(chat|admin)(\/|$)/.test(path)
    const given = c.req.query('token')?.trim()
    if (isPage && matches(given, token)) {
      const secure = c.req.header('x-forwarded-proto') === 'https'
      setCookie(c, cookie.name, cookie.value, {
        httpOnly: true,
        sameSite: 'Strict',
        maxAge: COOKIE_SECONDS,
        secure,
      })
      return c.redirect(new URL(c.req.url).pathname)
    }
    if (!path.startsWith('/hosts/') && matches(getCookie(c, cookie.name), cookie.value)) {
      if (isRead || isFromOwnPage(c)) return next()
      throw new OxfleetError('wrong_origin', 'The cookie is good for changes only from the console.')
    }
    if (isPage && c.req.header('accept')?.includes('text/html')) return signInPage(c, given !== undefined)
    throw unauthorized('Send the operator token as "Authorization: Bearer TOKEN".')
  }
}

/** SameSite does not keep out a page on another port. Behind a proxy that rewrites Host, only the browser can tell. */
function isFromOwnPage(c: Context): boolean {
  const origin = c.req.header('origin') ?? ''
  if (!URL.canParse(origin)) return false
  return new URL(origin).host === c.req.header('host') || c.req.header('sec-fetch-site') === 'same-origin'
}

/** Where the caller reached this API, through any proxy. */
export function originOf(c: Context): string {
  const { protocol, host } = new URL(c.req.url)
  return `${c.req.header('x-forwarded-proto') === 'https' ? 'https:' : protocol}//${host}`
}
