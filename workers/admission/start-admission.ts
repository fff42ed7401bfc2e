import { applyAdmissions } from '../../db/admission/apply-admissions.ts'
import { listWaitingConversations, loadAdmissionSnapshot } from '../../db/admission/load-snapshot.ts'
import { takeAdmissionTurn } from '../../db/admission/take-turn.ts'
import { change } from '../../db/change.ts'
import { consume } from '../../db/redis/consume.ts'
import { type History, readHistory } from '../../db/stats/read-history.ts'
import { warnOf } from '../../shared/log.ts'
import { every, type Stoppable } from '../../shared/timing.ts'
import { inBatches } from '../../shared/turns.ts'
import type { WorkerContext } from '../worker-context.ts'
import { admit } from './admit.ts'
import { FRONT, isEnough } from './front.ts'

const SAFETY_NET_MS = 2000
const HISTORY_MS = 5000
/** With more children waiting, most passes look only at the front of each line, so a child's cost does not grow with it. */
const SHORT_LINE = 100
const WHOLE_MS_PER_CHILD = 1

export function startAdmission({ store, config, log }: WorkerContext): Stoppable[] {
  let known: { history: History; readAt: number } | undefined
  let wholeDueAt = 0

  async function pass(): Promise<void> {
    const conversationIds = await listWaitingConversations(store.db)
    if (conversationIds.length === 0) return
    if (!known || Date.now() - known.readAt > HISTORY_MS)
      known = { history: await readHistory(store.db), readAt: Date.now() }
    const { history } = known
    const board = await store.board.read()
    await change(store, conversationIds, async (change) => {
      await takeAdmissionTurn(change)
      const decide = async (front?: number) => {
        const snapshot = await loadAdmissionSnapshot(change.tx, conversationIds, change.now, config, front)
        return { ...snapshot, rulings: admit({ ...snapshot, board, history }, config, change.now) }
      }
      let decided = Date.now() < wholeDueAt ? await decide(FRONT) : undefined
      if (!decided || !isEnough(decided.waiting, decided.rulings)) {
        decided = await decide()
        const { length } = decided.waiting
        wholeDueAt =
          length > SHORT_LINE ? Date.now() + Math.max(SAFETY_NET_MS, length * WHOLE_MS_PER_CHILD) : 0
      }
      await applyAdmissions(change, decided.rulings, config.budgets.dailyCostUsd)
    })
  }

  // All wake-ups that arrive during one pass are answered by the next.
  const passTogether = inBatches(pass)
  const requestPass = () => passTogether('fleet', undefined)

  return [
    consume(store.queues, 'admission', { concurrency: 200, log }, requestPass),
    every(SAFETY_NET_MS, requestPass, warnOf(log, 'admission failed')),
  ]
}
