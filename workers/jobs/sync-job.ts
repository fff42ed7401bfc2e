import { consume } from '../../db/redis/consume.ts'
import type { SyncQueue } from '../../db/redis/queues.ts'
import type { SyncJobRow } from '../../db/schema/index.ts'
import type { Change } from '../../db/store/change.ts'
import { change } from '../../db/store/change.ts'
import type { Db } from '../../db/store/store.ts'
import { claimIntent, INTENT_MS, releaseIntent, renewIntent } from '../../db/sync-jobs/intents.ts'
import { findDueSyncJob, finishSyncJob } from '../../db/sync-jobs/sync-jobs.ts'
import type { Failure } from '../../shared/contracts/receipts.ts'
import { traitsOf } from '../../shared/errors/codes.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { Throttled } from '../../shared/forges/contract/forge-error.ts'
import { warnOf } from '../../shared/runtime/log.ts'
import { every, type Stoppable } from '../../shared/runtime/timing.ts'
import type { WorkerContext } from './context.ts'

type InConversation = { conversationId: string }

/** One run of a sync job. Both of its methods throw once another worker has taken over. */
export interface Run extends WorkerContext {
  /** Locks the conversations of `subjects`. */
  change<T>(
    subjects: InConversation | InConversation[] | null,
    work: (change: Change) => Promise<T>,
  ): Promise<T>
  /** To be called just before an outside write that must not be made twice. */
  guard(timeoutMs: number): Promise<void>
}

export interface Setback {
  error: Failure
  /** When the sync job is tried again, or null when patience is at an end. */
  retryAt: Date | null
}

/** In how many milliseconds a sync job is due again. With undefined, only when it is called for. */
export type Again = number | undefined

/**
 * A run may be cut off at any point, so `work` takes its cue from what is stored, and looks for each of its
 * outside effects before it makes it.
 */
export interface SyncJob {
  work(run: Run, id: string): Promise<Again>
  /** Shows why the work waits. Without a `retryAt` it also deals with the failure, and says when the sync job is due. */
  onSetback(run: Run, id: string, setback: Setback): Promise<Again>
  /** How many tries may fail in a row, if fewer than usual. */
  patience?(run: Run, id: string): Promise<number | undefined>
}

/** A user who has cancelled should not wait an hour for a forge that is down. */
export const TRIES_ONCE_CANCELLED = 3

/** The waits between tries. The last is repeated, for about an hour in all. */
const RETRY_MS = [1000, 5000, 15_000, 60_000, 240_000]
const TRIES = 20
/** Keeps a sync job that is called for without end from holding its slot, and its worker from stopping. */
const ROUNDS = 20

export const consumeSyncJobs = (
  context: WorkerContext,
  queue: SyncQueue,
  work: SyncJob,
  concurrency = 4,
): Stoppable =>
  consume(context.store.queues, queue, { concurrency, log: context.log }, (job) =>
    runSyncJob(context, queue, job.data.id, work),
  )

/** Works a sync job while it is due, as the one owner of its intent. */
async function runSyncJob(context: WorkerContext, queue: SyncQueue, id: string, job: SyncJob): Promise<void> {
  const { store, log } = context
  const intent =
    (await findDueSyncJob(store.db, queue, id)) && (await claimIntent(store.db, `${queue} ${id}`))
  if (!intent) return

  const keep = async (db: Db, ms?: number) => {
    if (!(await renewIntent(db, intent, ms))) throw new Error('Another worker has taken this sync job over.')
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
      const row = await findDueSyncJob(store.db, queue, id)
      if (!row) break
      const ended = await job.work(run, id).then(
        (again) => ({ again, failures: 0 }),
        (error) => {
          isInDoubt = !(error instanceof OxfleetError) || traitsOf(error.code).mayHaveWritten === true
          return afterFailure(run, job, row, error)
        },
      )
      await run.change(null, ({ tx }) => finishSyncJob(tx, row, ended.again, ended.failures))
    }
  } finally {
    await renewal.stop()
    await releaseIntent(store.db, intent, isInDoubt ? Math.max(0, writingUntil - Date.now()) : 0)
  }
}

async function afterFailure(
  run: Run,
  job: SyncJob,
  row: SyncJobRow,
  cause: unknown,
): Promise<{ again: Again; failures: number }> {
  // Trouble of our own, such as Postgres being away, uses up no try.
  if (!(cause instanceof OxfleetError)) throw cause
  const error = { code: cause.code, message: cause.message }
  if (cause instanceof Throttled) {
    await job.onSetback(run, row.id, { error, retryAt: cause.retryAt })
    return { again: cause.retryAt.getTime() - Date.now(), failures: row.failures }
  }
  run.log.warn({ queue: row.queue, id: row.id, cause: error.message }, 'a sync job failed')
  const failures = row.failures + 1
  // Any other error is an answer of "no", which is asked for only once more.
  const tries =
    traitsOf(error.code).retried === 'patiently' ? ((await job.patience?.(run, row.id)) ?? TRIES) : 2
  if (failures >= tries)
    return { again: await job.onSetback(run, row.id, { error, retryAt: null }), failures: 0 }
  const again = RETRY_MS[Math.min(row.failures, RETRY_MS.length - 1)] ?? 0
  await job.onSetback(run, row.id, { error, retryAt: new Date(Date.now() + again) })
  return { again, failures }
}
