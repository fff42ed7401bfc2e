import { createHash, timingSafeEqual } from 'node:crypto'
import type { Context, MiddlewareHandler } from 'hono'
import { getCookie, setCookie } from 'hono/cookie'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { sha256 } from '../../shared/runtime/digest.ts'

// The console's own files need the sign-in too, so this page stands alone.
const STYLE = `
:root { color-scheme: light dark; font: 14px/1.5 system-ui, sans-serif }
body { margin: 0; min-height: 100dvh; display: grid; place-items: center; background: light-dark(#fafafa, #0f1012) }
form { display: grid; gap: 12px; width: min(340px, 100vw - 40px) }
h1, p { margin: 0 } h1 { font-size: 20px } p { color: light-dark(#5c616b, #a0a5af) }
[role=alert] { color: light-dark(#b42323, #ff8f8f) }
label { display: grid; gap: 6px; font-weight: 500 }
input, button { font: inherit; padding: 9px 12px; border-radius: 8px; border: 1px solid light-dark(#d3d5da, #383b42) }
button { border: 0; background: #4f52d9; color: #fff; font-weight: 500; cursor: pointer }`

const POLICY = `default-src 'none'; style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'; img-src data:; form-action 'self'; frame-ancestors 'none'; base-uri 'none'`

function signInPage(c: Context, wasRefused: boolean): Response {
  const page = `<!doctype html>
<html lang="en">
<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sign in · Oxfleet</title><link rel="icon" href="data:,"><style>${STYLE}</style>
<main><form>
<h1>Sign in to Oxfleet</h1>
<p>Open the link that <code>oxfleet up</code> printed, or paste the token from the file <code>token</code> in its data folder.</p>
${wasRefused ? '<p role="alert">That is not the token of this server.</p>' : ''}
<label>Operator token <input name="token" type="password" required autofocus></label>
<button>Sign in</button>
</form></main>
</html>`
  return c.html(page, 401, { 'content-security-policy': POLICY, 'www-authenticate': 'Bearer' })
}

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
