/** Without a reason, each abort builds an exception and its stack. */
const NO_ERROR = 'over'

/** Resolves after `ms`, or as soon as `signal` aborts. It never rejects. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve()
    const end = () => {
      clearTimeout(timer)
      signal?.removeEventListener('abort', end)
      resolve()
    }
    const timer = setTimeout(end, ms)
    signal?.addEventListener('abort', end)
  })
}

/** Waits for `work`, but no longer than `ms`. The work itself goes on. */
export async function atMost(ms: number, work: Promise<unknown>): Promise<void> {
  const done = new AbortController()
  await Promise.race([work, pause(ms, done.signal)]).finally(() => done.abort(NO_ERROR))
}

/** Doubles from `firstMs` up to `maxMs`. The jitter keeps a fleet that failed together from returning together. */
export function backoffMs(tries: number, firstMs: number, maxMs: number, random = Math.random): number {
  return Math.min(maxMs, firstMs * 2 ** tries) * (0.5 + random() / 2)
}

export interface Stoppable {
  stop(): Promise<void>
}

/** Runs `work` now and then again `ms` after each run ends, so runs never overlap. */
export function every(
  ms: number,
  work: () => Promise<unknown>,
  onError: (error: unknown) => void,
): Stoppable {
  const stopped = new AbortController()
  const loop = (async () => {
    while (!stopped.signal.aborted) {
      await work().catch(onError)
      await pause(ms, stopped.signal)
    }
  })()
  return {
    async stop() {
      stopped.abort()
      await loop
    },
  }
}

/** A wake-up that is not lost when it comes just before the wait. */
export class Bell {
  #rung = new AbortController()

  ring = (): void => this.#rung.abort(NO_ERROR)

  async wait(ms: number, signal?: AbortSignal): Promise<void> {
    if (signal?.aborted) return
    signal?.addEventListener('abort', this.ring)
    await pause(ms, this.#rung.signal)
    signal?.removeEventListener('abort', this.ring)
    this.#rung = new AbortController()
  }
}

/** Stops waiting for `work` when `signal` aborts. The work itself goes on. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const onAbort = () => reject(signal.reason)
    if (signal.aborted) onAbort()
    signal.addEventListener('abort', onAbort)
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', onAbort))
  })
}
