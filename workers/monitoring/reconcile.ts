import { findDue, listJobChildren } from '../../db/dispatches/find-due.ts'
import type { Store } from '../../db/store.ts'
import { isFinal } from '../../shared/lifecycle.ts'

/** Long enough for a wake-up that was sent to have done its work. */
const GRACE_MS = 500

/** Makes Redis hold the jobs that the receipts call for, whatever it has lost. */
export async function reconcileJobs({ db, queues }: Store, now: Date): Promise<void> {
  const { dueChildren, dueChores, openDispatches } = await findDue(db, new Date(now.getTime() - GRACE_MS))
  const rebuilt = new Set<string>()
  async function rebuildFlow(id: string): Promise<void> {
    if (rebuilt.has(id)) return
    rebuilt.add(id)
    await queues.send({ flow: id, childIds: await listJobChildren(db, id) })
  }

  for (const { id, state } of openDispatches) {
    if (!(await queues.hasFlow(id))) await rebuildFlow(id)
    if (isFinal(state)) await queues.send({ queue: 'dispatches', id })
  }
  for (const { id, dispatchId, state } of dueChildren) {
    const wake = { queue: state === 'admitted' ? 'provisioning' : 'children', id } as const
    if (await queues.send(wake)) continue
    await rebuildFlow(dispatchId)
    await queues.send(wake)
  }
  for (const chore of dueChores) await queues.send(chore)
}
