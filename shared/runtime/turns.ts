import { pause } from './timing.ts'

/** Runs the work that is given to it one piece at a time, in order. */
export function inTurn(): <T>(work: () => Promise<T>) => Promise<T> {
  let last: Promise<unknown> = Promise.resolve()
  return (work) => {
    const result = last.then(work)
    last = result.catch(() => {})
    return result
  }
}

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

/** Like `inTurn`, with up to `width` pieces at a time. */
export function inTurns(width: number): ReturnType<typeof inTurn> {
  const lines = Array.from({ length: width }, inTurn)
  let given = 0
  return (work) => lines[given++ % width]?.(work) ?? work()
}

/** Stops asking for items once it has `limit`. */
export async function collect<Item>(items: AsyncIterable<Item>, limit = Number.POSITIVE_INFINITY) {
  const all: Item[] = []
  for await (const item of items) {
    if (all.push(item) >= limit) break
  }
  return all
}
