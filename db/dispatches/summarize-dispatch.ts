import { eq } from 'drizzle-orm'
import type { DispatchReceipt } from '../../shared/contracts/receipts.ts'
import { isFinal } from '../../shared/lifecycle.ts'
import { change } from '../change.ts'
import { addMessage } from '../chat/add-message.ts'
import { callBacklog } from '../forges/backlogs.ts'
import { dispatches } from '../schema/index.ts'
import type { Store } from '../store.ts'
import { getDispatch, getDispatchRow } from './read-dispatches.ts'

/** Tells the conversation, once, how a dispatch ended. False while it has not. */
export async function summarizeDispatch(
  store: Store,
  id: string,
  summarize: (receipt: DispatchReceipt) => string,
): Promise<boolean> {
  const { conversationId, state, proves } = await getDispatchRow(store.db, id)
  if (!isFinal(state)) return false
  await change(store, [conversationId], async (change) => {
    const { tx, now } = change
    if ((await getDispatchRow(tx, id)).summarizedAt) return
    if (proves) await callBacklog(change, proves)
    else await addMessage(change, conversationId, 'fleet', summarize(await getDispatch(tx, id)))
    await tx.update(dispatches).set({ summarizedAt: now }).where(eq(dispatches.id, id))
  })
  return true
}
