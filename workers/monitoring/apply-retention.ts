import { foldLedger } from '../../db/retention/fold-ledger.ts'
import { pruneDispatches } from '../../db/retention/prune-dispatches.ts'
import { listSettling, pruneSettled } from '../../db/retention/prune-settled.ts'
import type { Store } from '../../db/store/store.ts'
import { forgetOldIntents } from '../../db/sync-jobs/intents.ts'
import type { Retention } from '../../shared/config/schema.ts'
import { DAY_MS } from '../../shared/units/calendar.ts'

/** What is left waits for the next round, so that a worker can stop. */
const ROUND_MS = 5000
const SETTLED_DAYS = 7

export async function applyRetention(store: Store, retention: Retention): Promise<void> {
  const rules: [number | null, (before: Date) => Promise<boolean>][] = [
    [retention.checkpointDays, (before) => pruneDispatches(store, 'checkpoints', before)],
    [retention.outputDays, (before) => pruneDispatches(store, 'output', before)],
    [retention.journalDays, (before) => pruneDispatches(store, 'journal', before)],
    [retention.ledgerDays, (before) => foldLedger(store.db, before)],
  ]
  const now = Date.now()
  for (const [days, takeBatch] of rules) {
    if (days === null) continue
    while ((await takeBatch(new Date(now - days * DAY_MS))) && Date.now() - now < ROUND_MS) {}
  }
  await forgetOldIntents(store.db)

  const { settledDays = SETTLED_DAYS } = retention
  if (settledDays === null) return
  const [before, until] = [new Date(now - settledDays * DAY_MS), Date.now() + ROUND_MS]
  for (const rootId of await listSettling(store.db, before, retention.settledDays !== undefined))
    if (Date.now() < until) await pruneSettled(store, rootId, before)
}
