import { change } from '../../db/change.ts'
import { findDueChore, finishChore } from '../../db/chores/chores.ts'
import { claimIntent, INTENT_MS, releaseIntent, renewIntent } from '../../db/chores/intents.ts'
import { consume } from '../../db/redis/consume.ts'
import type { ChoreQueue } from '../../db/redis/queues.ts'
import type { ChoreRow } from '../../db/schema/index.ts'
import type { Db } from '../../db/store.ts'
import { OxfleetError } from '../../shared/errors.ts'
import { Throttled } from '../../shared/forges/forge-error.ts'
import { warnOf } from '../../shared/log.ts'
import { every, type Stoppable } from '../../shared/timing.ts'
import type { WorkerContext } from '../worker-context.ts'
import type { Again, Chore, Run } from './chore.ts'

/** The waits between tries. The last is repeated, for about an hour in all. */
const RETRY_MS = [1000, 5000, 15_000, 60_000, 240_000]
const TRIES = 20
/** These may pass by themselves. Anything else is an answer of "no", which is asked for only once more. */
const PASSING = ['forge_unavailable', 'git_failed', 'webhook_unavailable']
/** Keeps a chore that is called for without end from holding its slot, and its worker from stopping. */
const ROUNDS = 20

export const consumeChores = (
  context: WorkerContext,
  queue: ChoreQueue,
  chore: Chore,
  concurrency = 4,
): Stoppable =>
  consume(context.store.queues, queue, { concurrency, log: context.log }, (job) =>
    runChore(context, queue, job.data.id, chore),
  )

/** Works a chore while it is due, as the one owner of its intent. */
async function runChore(context: WorkerContext, queue: ChoreQueue, id: string, chore: Chore): Promise<void> {
  const { store, log } = context
  const intent = (await findDueChore(store.db, queue, id)) && (await claimIntent(store.db, `${queue} ${id}`))
  if (!intent) return

  const keep = async (db: Db, ms?: number) => {
    if (!(await renewIntent(db, intent, ms))) throw new Error('Another worker has taken this chore over.')
  }
  // Until the last write's deadline, not finding its effect would prove nothing, so nobody may try again.
  let writingUntil = 0
  async function guard(timeoutMs: number): Promise<void> {
    // A forge may go on with a write after we have hung up, so it gets as long again.
    await keep(store.db, 2 * timeoutMs)
    writingUntil = Date.now() + 2 * timeoutMs
  }
  const run: Run = {
    ...context,
    change: (subjects, work) =>
      change(
        store,
        [subjects ?? []].flat().map(({ conversationId }) => conversationId),
        async (change) => {
          await keep(change.tx)
          return work(change)
        },
      ),
    guard,
  }

  const renewal = every(
    INTENT_MS / 4,
    () => renewIntent(store.db, intent),
    warnOf(log, 'an intent could not be renewed'),
  )
  let isInDoubt = false
  try {
    for (let round = 0; round < ROUNDS && !isInDoubt; round++) {
      const row = await findDueChore(store.db, queue, id)
      if (!row) break
      const ended = await chore.work(run, id).then(
        (again) => ({ again, failures: 0 }),
        (error) => {
          isInDoubt = !(error instanceof OxfleetError) || error.code === 'forge_unavailable'
          return afterFailure(run, chore, row, error)
        },
      )
      await run.change(null, ({ tx }) => finishChore(tx, row, ended.again, ended.failures))
    }
  } finally {
    await renewal.stop()
    await releaseIntent(store.db, intent, isInDoubt ? Math.max(0, writingUntil - Date.now()) : 0)
  }
}

async function afterFailure(
  run: Run,
  chore: Chore,
  row: ChoreRow,
  cause: unknown,
): Promise<{ again: Again; failures: number }> {
  // Trouble of our own, such as Postgres being away, uses up no try.
  if (!(cause instanceof OxfleetError)) throw cause
  const error = { code: cause.code, message: cause.message }
  if (cause instanceof Throttled) {
    await chore.onSetback(run, row.id, { error, retryAt: cause.retryAt })
    return { again: cause.retryAt.getTime() - Date.now(), failures: row.failures }
  }
  run.log.warn({ queue: row.queue, id: row.id, cause: error.message }, 'a chore failed')
  const failures = row.failures + 1
  const tries = PASSING.includes(error.code) ? ((await chore.patience?.(run, row.id)) ?? TRIES) : 2
  if (failures >= tries)
    return { again: await chore.onSetback(run, row.id, { error, retryAt: null }), failures: 0 }
  const again = RETRY_MS[Math.min(row.failures, RETRY_MS.length - 1)] ?? 0
  await chore.onSetback(run, row.id, { error, retryAt: new Date(Date.now() + again) })
  return { again, failures }
}
