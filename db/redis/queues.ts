import { FlowProducer, Queue } from 'bullmq'
import { Redis } from 'ioredis'
import { messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import { type Log, warnOf } from '../../shared/runtime/log.ts'
import { atMost } from '../../shared/runtime/timing.ts'

/** `machines` is the provisioning role's. The others are the forge role's, and `forge` itself holds publications. */
export type SyncQueue =
  | 'forge'
  | 'watches'
  | 'backlogs'
  | 'claims'
  | 'pulls'
  | 'lookouts'
  | 'commands'
  | 'landings'
  | 'proposals'
  | 'breaks'
  | 'webhooks'
  | 'machines'

/** `dispatches` holds each flow's parent job and `children` its child jobs. Both are the monitoring role's. */
export type QueueName = 'admission' | 'provisioning' | 'children' | 'dispatches' | SyncQueue

export type Wake =
  | { queue: 'admission' }
  | { queue: Exclude<QueueName, 'admission'>; id: string }
  | { flow: string; childIds: readonly string[] }

export interface JobData {
  id: string
}

/** How long a job sleeps when nothing is due. Events wake it. */
export const SLEEP_MS = 3_600_000

/** One flow of 10,000 would block Redis for half a second. */
const FLOW_CHUNK = 250

// A job that fails is removed so that its id is free for the reconciler, which adds it again from its receipt.
const REUSABLE = { removeOnComplete: true, removeOnFail: true }
const KEPT_A_WHILE = { removeOnComplete: { count: 1000 }, removeOnFail: true }

/** Redis is delivery only. Whatever is lost here, the reconciler rebuilds from Postgres. */
export class Queues {
  readonly url: string
  readonly prefix: string
  readonly all: Record<QueueName, Queue<JobData>>
  readonly #redis: Redis
  readonly #flows: FlowProducer
  readonly #sending = new Set<Promise<unknown>>()
  readonly #log: Log

  static async open(url: string, prefix: string, log: Log): Promise<Queues> {
    const redis = new Redis(url, { lazyConnect: true, maxRetriesPerRequest: 1, retryStrategy: () => 250 })
    let cause: unknown
    redis.on('error', (error) => {
      cause = error
    })
    await redis.connect().catch((error) => {
      redis.disconnect()
      throw new OxfleetError('redis_unavailable', `Redis cannot be used: ${messageOf(cause ?? error)}`)
    })
    // A cluster would take the connection, and then run no job.
    await redis.exists(`${prefix}:a`, `${prefix}:b`).catch((error) => {
      if (!/CROSSSLOT|CLUSTERDOWN|MOVED/.test(messageOf(error))) return
      redis.disconnect()
      throw new OxfleetError(
        'redis_unavailable',
        'REDIS_URL names a Redis in cluster mode, which Oxfleet cannot use. Name a single server.',
      )
    })
    return new Queues(redis, url, prefix, log)
  }

  private constructor(connection: Redis, url: string, prefix: string, log: Log) {
    const onError = (error: unknown) => log.debug({ cause: messageOf(error) }, 'Redis connection failed')
    const queue = (name: QueueName) => new Queue<JobData>(name, { connection, prefix }).on('error', onError)
    this.url = url
    this.prefix = prefix
    this.all = {
      admission: queue('admission'),
      provisioning: queue('provisioning'),
      children: queue('children'),
      dispatches: queue('dispatches'),
      forge: queue('forge'),
      watches: queue('watches'),
      backlogs: queue('backlogs'),
      claims: queue('claims'),
      pulls: queue('pulls'),
      lookouts: queue('lookouts'),
      commands: queue('commands'),
      landings: queue('landings'),
      proposals: queue('proposals'),
      breaks: queue('breaks'),
      webhooks: queue('webhooks'),
      machines: queue('machines'),
    }
    this.#redis = connection
    this.#flows = new FlowProducer({ connection, prefix }).on('error', onError)
    this.#log = log
  }

  /** Sends wake-ups in the background, so that a slow or absent Redis holds nobody up. */
  wake(wakes: readonly Wake[]): void {
    for (const wake of new Map(wakes.map((wake) => [JSON.stringify(wake), wake])).values()) {
      const sending = this.send(wake)
        .catch(warnOf(this.#log, 'a wake-up was lost'))
        .finally(() => this.#sending.delete(sending))
      this.#sending.add(sending)
    }
  }

  /** False when the flow's job that should have been woken does not exist. */
  async send(wake: Wake): Promise<boolean> {
    if ('flow' in wake) await this.#addFlow(wake.flow, wake.childIds)
    else if (wake.queue === 'admission') await this.all.admission.add('admit', { id: 'fleet' }, REUSABLE)
    else if (wake.queue === 'children' || wake.queue === 'dispatches') {
      return this.#promote(wake.queue, wake.id)
    } else await this.all[wake.queue].add(wake.queue, { id: wake.id }, { jobId: wake.id, ...REUSABLE })
    return true
  }

  async hasFlow(dispatchId: string): Promise<boolean> {
    return (await this.all.dispatches.getJob(dispatchId)) !== undefined
  }

  /** Zero where Redis does not list its clients. */
  countWorkers(queue: QueueName): Promise<number> {
    return this.all[queue].getWorkers().then(
      (workers) => workers.filter(({ id }) => id).length,
      () => 0,
    )
  }

  async ping(): Promise<void> {
    await this.#redis.ping()
  }

  async close(): Promise<void> {
    await atMost(2000, Promise.all(this.#sending))
    this.#redis.disconnect()
  }

  async #promote(queue: QueueName, id: string): Promise<boolean> {
    const job = await this.all[queue].getJob(id)
    // This fails for a job that is already awake. Should it miss the news, its `wakeAt` is still due.
    await job?.promote().catch(() => {})
    return job !== undefined
  }

  /** Adding jobs that exist changes nothing, so chunks and repeats all join one parent. */
  async #addFlow(id: string, childIds: readonly string[]): Promise<void> {
    let start = 0
    do {
      await this.#flows.add({
        name: 'dispatch',
        queueName: 'dispatches',
        data: { id },
        opts: { jobId: id, ...KEPT_A_WHILE },
        children: childIds.slice(start, start + FLOW_CHUNK).map((id) => ({
          name: 'child',
          queueName: 'children',
          data: { id },
          opts: { jobId: id, delay: SLEEP_MS, ignoreDependencyOnFailure: true, ...KEPT_A_WHILE },
        })),
      })
      start += FLOW_CHUNK
    } while (start < childIds.length)
  }
}
