import { messageOf } from '../../shared/errors/errors.ts'
import { backoffMs, pause, unlessAborted } from '../../shared/runtime/timing.ts'
import { startPostgres } from './postgres.ts'
import { startRedis } from './redis.ts'
import type { Server, ServerOptions } from './server-process.ts'

interface Services {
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

export type Service = Pick<Server, 'url' | 'stop'>

/** Starts a server, and starts it again whenever it dies: nobody else is there to do so at night. */
export async function keepRunning(
  title: string,
  start: (options: ServerOptions) => Promise<Server>,
  options: ServerOptions,
): Promise<Service> {
  let server = await start(options)
  const { url } = server
  const stopped = new AbortController()
  const { signal } = stopped

  const watching = (async () => {
    for (let failures = 0; ; ) {
      await unlessAborted(server.exited, signal).catch(() => {})
      await pause(backoffMs(failures, 1000, 30_000), signal)
      if (signal.aborted) return
      options.notify(`${title} has ended, and is being started again.`)
      try {
        server = await start({ ...options, port: Number(new URL(url).port) })
        failures = 0
      } catch (error) {
        options.notify(`${title} could not be started: ${messageOf(error)}`)
        failures += 1
      }
    }
  })()

  return {
    url,
    async stop() {
      stopped.abort()
      await watching
      await server.stop()
    },
  }
}
