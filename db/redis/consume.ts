import { type Job, Worker } from 'bullmq'
import { Redis } from 'ioredis'
import { messageOf } from '../../shared/errors/errors.ts'
import { type Log, warnOf } from '../../shared/runtime/log.ts'
import { atMost, type Stoppable } from '../../shared/runtime/timing.ts'
import type { JobData, QueueName, Queues } from './queues.ts'

const GRACE_MS = 10_000

/** Works a queue. A job may be delivered more than once, so `process` must take its cue from the receipt. */
export function consume(
  queues: Queues,
  name: QueueName,
  options: { concurrency: number; log: Log },
  process: (job: Job<JobData>) => Promise<unknown>,
): Stoppable {
  const { concurrency, log } = options
  const onError = (error: unknown) =>
    log.debug({ cause: messageOf(error) }, `the ${name} queue is unavailable`)
  const connection = new Redis(queues.url, { maxRetriesPerRequest: null, retryStrategy: () => 250 })
  connection.on('error', onError)
  const worker = new Worker<JobData>(name, (job) => process(job), {
    connection,
    prefix: queues.prefix,
    concurrency,
    lockDuration: 6000,
    stalledInterval: 2000,
    // By default a job's second stall fails it, and here a stall only means that its worker was killed.
    maxStalledCount: Number.MAX_SAFE_INTEGER,
    runRetryDelay: 500,
  })
  worker.on('error', onError).on('failed', (_job, error) => warnOf(log, `a ${name} job failed`)(error))
  return {
    async stop() {
      await atMost(
        connection.status === 'ready' ? GRACE_MS : 0,
        worker.close(connection.status !== 'ready').catch(onError),
      )
      connection.disconnect()
    },
  }
}
