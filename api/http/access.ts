import { timingSafeEqual } from 'node:crypto'
import type { Context, MiddlewareHandler } from 'hono'
import { getCookie, setCookie } from 'hono/cookie'
import { sha256 } from '../../shared/digest.ts'
import { OxfleetError } from '../../shared/errors.ts'

const COOKIE = 'oxfleet'

export const matches = (given: string | undefined, secret: string): boolean =>
  given !== undefined && timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(secret)))

export const bearerOf = (c: Context): string | undefined =>
  /^Bearer +(.+)$/i.exec(c.req.header('authorization') ?? '')?.[1]

export const unauthorized = (message: string) => new OxfleetError('unauthorized', message, { status: 401 })

/**
 * Takes the operator token as a bearer token. A browser signs in with `?token=` on a page and gets a cookie.
 * Cookies go to every port of a host, so this one is not the token, and it can only read.
 */
export function requireOperator(token: string): MiddlewareHandler {
  const cookie = sha256(`cookie ${token}`)
  return async (c, next) => {
    if (matches(bearerOf(c), token)) return next()
    if (c.req.method === 'GET' && !c.req.path.startsWith('/hosts/')) {
      if (c.req.path.startsWith('/admin/') && matches(c.req.query('token'), token)) {
        setCookie(c, COOKIE, cookie, { httpOnly: true, sameSite: 'Strict', path: '/' })
        return c.redirect(c.req.path)
      }
      if (matches(getCookie(c, COOKIE), cookie)) return next()
    }
    throw unauthorized('Send the operator token as "Authorization: Bearer TOKEN".')
  }
}
