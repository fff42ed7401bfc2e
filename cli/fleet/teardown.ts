/**
 * Runs `body`, and then all that it deferred, last first, however it ended.
 * Every step runs even when one before it fails.
 */
export async function withTeardown<T>(body: (defer: Defer) => Promise<T>): Promise<T> {
  const steps: (() => unknown)[] = []
  const unwind = async (): Promise<void> => {
    const step = steps.pop()
    if (!step) return
    try {
      await step()
    } finally {
      await unwind()
    }
  }
  return body((step) => void steps.push(step)).finally(unwind)
}

export type Defer = (step: () => unknown) => void
