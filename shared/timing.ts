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

/** Runs the work that is given to it one piece at a time, in order. */
export function inTurn(): <T>(work: () => Promise<T>) => Promise<T> {
  let last: Promise<unknown> = Promise.resolve()
  return (work) => {
    const result = last.then(work)
    last = result.catch(() => {})
    return result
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

export const DAY_MS = 86_400_000

export const utcDate = (now: number): string => new Date(now).toISOString().slice(0, 10)
export const nextMidnight = (now: number): number => (Math.floor(now / DAY_MS) + 1) * DAY_MS

/**
 * Gives a function whose calls are worked together: those with one key that arrive while a batch of theirs is at work make
 * the next. `rest` says how long to let more gather after a batch that took so long.
 */
export function inBatches<Item, Result>(
  work: (key: string, items: Item[]) => Promise<Result>,
  rest: (tookMs: number) => number = () => 0,
): (key: string, item: Item) => Promise<Result> {
  const lines = new Map<string, { items: Item[]; result: Promise<Result> | undefined; last: Promise<void> }>()
  return (key, item) => {
    const line = lines.get(key) ?? { items: [], result: undefined, last: Promise.resolve() }
    lines.set(key, line)
    line.items.push(item)
    if (line.result) return line.result
    let startedAt = 0
    line.result = line.last.then(() => {
      startedAt = performance.now()
      line.result = undefined
      return work(key, line.items.splice(0))
    })
    line.last = Promise.allSettled([line.result]).then(async () => {
      const restMs = rest(performance.now() - startedAt)
      if (restMs > 0) await pause(restMs)
      if (line.items.length === 0) lines.delete(key)
    })
    return line.result
  }
}
