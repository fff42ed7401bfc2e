import type { MiddlewareHandler } from 'hono'
import { bodyLimit } from 'hono/body-limit'
import { MAX_BLOB_BYTES } from '../../shared/contracts/host-protocol.ts'
import { OxfleetError } from '../../shared/errors.ts'

const countBytes = bodyLimit({
  maxSize: MAX_BLOB_BYTES,
  onError() {
    const message = `A body may be at most ${MAX_BLOB_BYTES / 2 ** 20} MiB.`
    throw new OxfleetError('body_too_large', message, { status: 413 })
  },
})

/** Hono's check turns every body into a web stream, which is slow, so a small stated length goes round it. */
export const limitBody: MiddlewareHandler = (c, next) =>
  Number(c.req.header('content-length')) <= MAX_BLOB_BYTES ? next() : countBytes(c, next)
