import { applyAdmissions } from '../../db/admission/apply-admissions.ts'
import { listWaitingConversations, loadAdmissionSnapshot } from '../../db/admission/load-snapshot.ts'
import { change } from '../../db/change.ts'
import { takeAdmissionTurn } from '../../db/cloud/machines.ts'
import { consume } from '../../db/redis/consume.ts'
import { type History, readHistory } from '../../db/stats/read-history.ts'
import { warnOf } from '../../shared/log.ts'
import { every, inTurn, type Stoppable } from '../../shared/timing.ts'
import type { WorkerContext } from '../worker-context.ts'
import { admit } from './admit.ts'

const SAFETY_NET_MS = 2000
const HISTORY_MS = 5000

export function startAdmission({ store, config, log }: WorkerContext): Stoppable[] {
  let known: { history: History; readAt: number } | undefined

  async function pass(): Promise<void> {
    const conversationIds = await listWaitingConversations(store.db)
    if (conversationIds.length === 0) return
    if (!known || Date.now() - known.readAt > HISTORY_MS)
      known = { history: await readHistory(store.db), readAt: Date.now() }
    const { history } = known
    const board = await store.board.read()
    await change(store, conversationIds, async (change) => {
      await takeAdmissionTurn(change)
      const snapshot = await loadAdmissionSnapshot(change.tx, conversationIds, change.now, config)
      await applyAdmissions(
        change,
        admit({ ...snapshot, board, history }, config, change.now),
        config.budgets.dailyCostUsd,
      )
    })
  }

  // All wake-ups that arrive during one pass are answered by the next.
  const next = inTurn()
  let upcoming: Promise<void> | undefined
  const requestPass = () => {
    upcoming ??= next(() => {
      upcoming = undefined
      return pass()
    })
    return upcoming
  }

  return [
    consume(store.queues, 'admission', { concurrency: 200, log }, requestPass),
    every(SAFETY_NET_MS, requestPass, warnOf(log, 'admission failed')),
  ]
}
