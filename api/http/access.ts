import { timingSafeEqual } from 'node:crypto'
import type { Context } from 'hono'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { sha256 } from '../../shared/runtime/digest.ts'

export const matches = (given: string | undefined, secret: string): boolean =>
  given !== undefined && timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(secret)))

export const bearerOf = (c: Context): string | undefined =>
  /^Bearer +(.+)$/i.exec(c.req.header('authorization') ?? '')?.[1]

export const unauthorized = (message: string) => new OxfleetError('unauthorized', message)

export const revoked = (message: string) => new OxfleetError('token_revoked', message)
export const forbidden = (message: string) => new OxfleetError('forbidden', message)

/** An id within a key or a path. */
export const UUID = '[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}'

/** Where the caller reached this API, through any proxy. */
export function originOf(c: Context): string {
  const { protocol, host } = new URL(c.req.url)
  return `${c.req.header('x-forwarded-proto') === 'https' ? 'https:' : protocol}//${host}`
}
