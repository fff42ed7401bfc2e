import { type Board, DEAD_AFTER_MS, laneOf } from '../../shared/lanes/board.ts'
import { sentToday } from '../../shared/lanes/budget.ts'
import { utcDate } from '../../shared/units/calendar.ts'

/** Renews an API instance's entry, and frees what dead ones had under way. */
export function announce(board: Board, instance: string, entry: Board['instances'][string]): void {
  board.instances[instance] = entry
  for (const [id, { seenAt }] of Object.entries(board.instances)) {
    if (seenAt < entry.seenAt - DEAD_AFTER_MS) delete board.instances[id]
  }
}

/**
 * An instance that starts may have a new key, address or cap, so each lane that is out gets a probe. `counts` has the
 * ledger's requests of today, by lane, which Redis may have lost.
 */
export function reopen(board: Board, counts: ReadonlyMap<string, number>, now: number): void {
  for (const { trouble } of Object.values(board.routes)) {
    if (trouble?.isOut) trouble.until = Math.min(trouble.until, now)
  }
  for (const [name, count] of counts) {
    const lane = laneOf(board, name)
    lane.day = { date: utcDate(now), requests: Math.max(count, sentToday(lane, now)) }
  }
}
