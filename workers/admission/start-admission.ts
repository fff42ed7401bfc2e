import { applyAdmissions } from '../../db/admission/apply-admissions.ts'
import {
  listWaitingConversations,
  loadAdmissionSnapshot,
  readHistory,
} from '../../db/admission/load-snapshot.ts'
import { consume } from '../../db/redis/consume.ts'
import { change, takeAdmissionTurn } from '../../db/store/change.ts'
import { admit } from '../../shared/admission/admit.ts'
import type { AdmissionSnapshot, Ruling, WaitingChild } from '../../shared/admission/snapshot.ts'
import type { Blocker } from '../../shared/contracts/receipts.ts'
import { compareReady } from '../../shared/planning/order.ts'
import { warnOf } from '../../shared/runtime/log.ts'
import { every, type Stoppable } from '../../shared/runtime/timing.ts'
import { inBatches } from '../../shared/runtime/turns.ts'
import type { WorkerContext } from '../jobs/context.ts'

/** How many of a line's ready children a short pass looks at. */
const FRONT = 24

const GENERAL_CODES = /^(cloud_quota|cloud_capacity|quota_unknown|paused)$/
const GENERAL_RESOURCES =
  /^((chat|fleet|level)_concurrency|computers_per_chat|goal_children|open_pull_requests|lane_budget|host\w*)$/

/** What holds one child of a line, and so holds those behind it. Children that have begun differ in what they have spent and met. */
const isGeneral = ({ code, resource }: Blocker, { attempt }: WaitingChild): boolean =>
  GENERAL_CODES.test(code) ||
  GENERAL_RESOURCES.test(resource ?? '') ||
  (attempt === 0 && (code === 'cost_ceiling' || code === 'lanes_exhausted'))

/**
 * Whether a pass over the front of each line has decided all that cannot wait for the next whole one. It has not when a child
 * further back might start, or has never been told why it waits.
 */
function isEnough(waiting: readonly WaitingChild[], rulings: readonly Ruling[]): boolean {
  const lineOf = ({ dispatchId, line }: WaitingChild) => dispatchId + line
  const lines = new Map(waiting.map((child): [string, WaitingChild[]] => [lineOf(child), []]))
  for (const child of waiting.toSorted(compareReady)) lines.get(lineOf(child))?.push(child)
  return [...lines.values()].every((line) => {
    const last = line[FRONT - 1]
    if (!last) return true
    const now = rulings.find(({ child }) => child.id === last.id) ?? last
    return (
      last.blockedBy !== null &&
      'blockedBy' in now &&
      now.blockedBy !== null &&
      isGeneral(now.blockedBy, last)
    )
  })
}

/** For what frees a child and wakes nobody, such as a lane's queue that has drained. */
const SAFETY_NET_MS = 750
const WHOLE_EVERY_MS = 2000
const HISTORY_MS = 5000
/** With more children waiting, most passes look only at the front of each line, so a child's cost does not grow with it. */
const SHORT_LINE = 100
const WHOLE_MS_PER_CHILD = 1

export function startAdmission({ store, config, log }: WorkerContext): Stoppable[] {
  let known: { history: AdmissionSnapshot['history']; readAt: number } | undefined
  let wholeDueAt = 0
  /** While only whole passes over a long line will do, the timer gives them a third of the time at most. */
  let restsUntil = 0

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
        const wasTooShort = decided !== undefined
        const startedAt = Date.now()
        decided = await decide()
        const { length } = decided.waiting
        restsUntil = wasTooShort ? Date.now() + 2 * (Date.now() - startedAt) : 0
        wholeDueAt =
          length > SHORT_LINE ? Date.now() + Math.max(WHOLE_EVERY_MS, length * WHOLE_MS_PER_CHILD) : 0
      }
      await applyAdmissions(change, decided.rulings, config.budgets.dailyCostUsd)
    })
  }

  // All wake-ups that arrive during one pass are answered by the next.
  const passTogether = inBatches(pass)
  const requestPass = () => passTogether('fleet', undefined)

  return [
    consume(store.queues, 'admission', { concurrency: 200, log }, requestPass),
    every(
      SAFETY_NET_MS,
      async () => Date.now() >= restsUntil && requestPass(),
      warnOf(log, 'admission failed'),
    ),
  ]
}
