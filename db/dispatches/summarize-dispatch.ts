import { eq } from 'drizzle-orm'
import { isFinal } from '../../shared/contracts/phases.ts'
import { summarize } from '../../shared/lifecycle/summarize.ts'
import { addMessage } from '../chat/messages.ts'
import { wakeBacklog } from '../forges/backlogs.ts'
import { getDispatch } from '../receipts/read-dispatches.ts'
import { dispatches } from '../schema/index.ts'
import { change } from '../store/change.ts'
import { getDispatchRow } from '../store/rows.ts'
import type { Store } from '../store/store.ts'
import { requestSync } from '../sync-jobs/sync-jobs.ts'

/** Tells the conversation, once, how a dispatch ended. False while it has not. */
export async function summarizeDispatch(store: Store, id: string): Promise<boolean> {
  const { conversationId, state, origin, originId } = await getDispatchRow(store.db, id)
  if (!isFinal(state)) return false
  await change(store, [conversationId], async (change) => {
    const { tx, now } = change
    if ((await getDispatchRow(tx, id)).summarizedAt) return
    if (origin === 'proof' && originId) await wakeBacklog(change, originId)
    else if (origin === 'landing') await requestSync(change, 'landings', conversationId)
    else await addMessage(change, conversationId, 'fleet', summarize(await getDispatch(tx, id)))
    await tx.update(dispatches).set({ summarizedAt: now }).where(eq(dispatches.id, id))
  })
  return true
}
