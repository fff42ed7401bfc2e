import { z } from 'zod'
import { listChildren } from '../../db/receipts/read-children.ts'
import { getDispatch } from '../../db/receipts/read-dispatches.ts'
import { watchForNews } from '../../db/receipts/standstills.ts'
import type { TokenRow } from '../../db/schema/index.ts'
import { pageRequest } from '../../shared/contracts/http.ts'
import { childReceipt, dispatchReceipt } from '../../shared/contracts/receipts.ts'
import { pause } from '../../shared/runtime/timing.ts'
import { excerpt } from '../../shared/text/text.ts'
import type { ApiContext } from '../http/context.ts'
import { getCoordinated } from './access.ts'

const LOOK_MS = 500
const TEXT_LENGTH = 2000

export const watchRequest = pageRequest.extend({
  /** MCP clients give up after a minute. */
  waitSeconds: z.coerce
    .number()
    .min(0)
    .max(50)
    .default(0)
    .describe('Waits this long for the dispatch to end, or to need a decision.'),
})

const brief = childReceipt.pick({
  id: true,
  taskId: true,
  state: true,
  attempt: true,
  blockedBy: true,
  evidence: true,
  error: true,
  publication: true,
})
const briefChild = brief.extend({ branch: z.string().nullable(), summary: z.string().nullable() })
const briefDispatch = dispatchReceipt.pick({
  id: true,
  state: true,
  counts: true,
  chargedUsd: true,
  costCeilingUsd: true,
  finishedAt: true,
})

export const watched = z.object({
  dispatch: briefDispatch,
  children: z.array(briefChild),
  next: z.string().nullable(),
})

/** A dispatch in few words, for an agent's context. */
export async function watchDispatch(
  api: ApiContext,
  peer: TokenRow | undefined,
  id: string,
  { waitSeconds, ...page }: z.infer<typeof watchRequest>,
): Promise<z.infer<typeof watched>> {
  const { store, stopping } = api
  const { db } = store
  await getCoordinated(api, peer, id, 'read')
  const hasNews = watchForNews(db, id, peer?.name)
  const until = Date.now() + waitSeconds * 1000
  while (Date.now() < until && !stopping.aborted && !(await hasNews())) await pause(LOOK_MS, stopping)
  const dispatch = await getDispatch(db, id)
  const { items, next } = await listChildren(db, id, page)
  const children = items.map(({ result, error, ...child }) => ({
    ...child,
    error: error && { ...error, message: excerpt(error.message, TEXT_LENGTH) },
    branch: result?.branch ?? null,
    summary: result && excerpt(result.summary, TEXT_LENGTH),
  }))
  return watched.parse({ dispatch, children, next })
}
