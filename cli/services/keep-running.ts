import { messageOf } from '../../shared/errors/errors.ts'
import { backoffMs, pause, unlessAborted } from '../../shared/runtime/timing.ts'
import type { Server, ServerOptions } from './server-process.ts'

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
