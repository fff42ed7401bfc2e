import { setTimeout } from 'node:timers/promises'

/** `fetch` fails with a TypeError too, and gives that a cause. */
const isMistake = (error) => error instanceof ReferenceError || (error instanceof TypeError && !error.cause)

/**
 * Waits for `check` to give something truthy, and gives that. A check that throws counts as not yet, unless the
 * check itself is at fault. It looks less often the longer it has waited, since looking takes the processor from what it waits for.
 */
export async function until(check, { timeoutMs = 240_000, everyMs = 50 } = {}) {
  const startedAt = Date.now()
  let cause
  while (Date.now() < startedAt + timeoutMs) {
    try {
      const value = await check()
      if (value) return value
    } catch (error) {
      if (isMistake(error)) throw error
      cause = error
    }
    await setTimeout(everyMs + Math.min(400, (Date.now() - startedAt) / 8))
  }
  throw new Error(`Gave up waiting for ${check}`, { cause })
}

/** A promise that the test resolves by calling `open`. */
export function gate() {
  let open
  const opened = new Promise((resolve) => {
    open = resolve
  })
  return { open, opened }
}

export const never = new Promise(() => {})
