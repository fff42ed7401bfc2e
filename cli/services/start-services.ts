import { keepRunning, type Service } from './keep-running.ts'
import { startPostgres } from './postgres.ts'
import { startRedis } from './redis.ts'
import type { ServerOptions } from './server-process.ts'

export interface Services {
  databaseUrl: string
  redisUrl: string
  /** Stops only what was started here. */
  stop(): Promise<void>
}

/** When this rejects, nothing that it started is left running. The caller holds the data lock. */
export async function startServices(options: ServerOptions): Promise<Services> {
  const { DATABASE_URL, REDIS_URL } = options.env
  const postgres = DATABASE_URL ? external(DATABASE_URL) : keepRunning('Postgres', startPostgres, options)
  const redis = REDIS_URL ? external(REDIS_URL) : keepRunning('Redis', startRedis, options)

  const outcomes = await Promise.allSettled([postgres, redis])
  const started = outcomes.flatMap((outcome) => (outcome.status === 'fulfilled' ? [outcome.value] : []))
  const stop = async () => {
    await Promise.all(started.map((service) => service.stop()))
  }
  try {
    return { databaseUrl: (await postgres).url, redisUrl: (await redis).url, stop }
  } catch (error) {
    await stop()
    throw error
  }
}

async function external(url: string): Promise<Service> {
  return { url, stop: async () => {} }
}
