import { eq } from 'drizzle-orm'
import type { DispatchReceipt } from '../../shared/contracts/receipts.ts'
import { conflict } from '../../shared/errors.ts'
import { type Change, takeTurn } from '../change.ts'
import { dispatches } from '../schema/index.ts'
import type { Db } from '../store.ts'
import { getDispatch } from './read-dispatches.ts'

export interface Idempotency {
  idempotencyKey: string
  requestDigest: string
}

export interface Made {
  receipt: DispatchReceipt
  isNew: boolean
}

/** The dispatch that this key already made. Throws when the key was used for another request. */
export async function findByKey(db: Db, request: Idempotency): Promise<Made | undefined> {
  const [row] = await db
    .select({ id: dispatches.id, requestDigest: dispatches.requestDigest })
    .from(dispatches)
    .where(eq(dispatches.idempotencyKey, request.idempotencyKey))
  if (row && row.requestDigest !== request.requestDigest) {
    const message = `This Idempotency-Key made the dispatch ${row.id} from a different request.`
    throw conflict('idempotency_conflict', message)
  }
  return row && { receipt: await getDispatch(db, row.id), isNew: false }
}

/** Like `findByKey`, but requests that race on one key take turns, so only the first finds nothing. */
export async function claimKey(change: Change, request: Idempotency): Promise<Made | undefined> {
  await takeTurn(change, `key ${request.idempotencyKey}`)
  return findByKey(change.tx, request)
}
