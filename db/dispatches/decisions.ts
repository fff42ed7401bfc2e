import { inArray } from 'drizzle-orm'
import type { AttemptReceipt, Decision } from '../../shared/contracts/receipts.ts'
import { excerpt } from '../../shared/planning/condense.ts'
import type { Change } from '../change.ts'
import { insertMany } from '../insert-many.ts'
import { attempts, decisions } from '../schema/index.ts'
import type { Db } from '../store.ts'

/** A page has up to a thousand children, and a cause may hold a whole test log. */
const CAUSE_LENGTH = 1000

export const addDecisions = (
  { tx }: Change,
  made: readonly (Decision & { childId: string })[],
): Promise<void> =>
  insertMany(
    tx,
    decisions,
    made.map(({ childId, rule, reason }) => ({ childId, rule, reason })),
  )

/** What was decided about each child, and how each of its attempts went. */
export async function readHistories(db: Db, childIds: string[]) {
  const [decided, tried] = await Promise.all([
    db.select().from(decisions).where(inArray(decisions.childId, childIds)).orderBy(decisions.serial),
    db.select().from(attempts).where(inArray(attempts.childId, childIds)).orderBy(attempts.number),
  ])
  const none = (): { decisions: Decision[]; attempts: AttemptReceipt[] } => ({ decisions: [], attempts: [] })
  const histories = new Map(childIds.map((id) => [id, none()]))
  for (const { childId, rule, reason } of decided) histories.get(childId)?.decisions.push({ rule, reason })
  for (const { childId, number, profile, accepted, error, evidence, waitedMs, ranMs } of tried) {
    const cause = error && { ...error, message: excerpt(error.message, CAUSE_LENGTH) }
    histories
      .get(childId)
      ?.attempts.push({ number, profile, accepted, error: cause, evidence, waitedMs, ranMs })
  }
  return (childId: string) => histories.get(childId) ?? none()
}
