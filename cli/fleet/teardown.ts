import { messageOf } from '../../shared/errors/errors.ts'
import { notify } from '../output/terminal.ts'

export type Defer = (step: () => unknown) => void

/**
 * Runs `body`, and then all that it deferred, last first, however it ended. Every step runs even when one before it
 * fails. The first failure is thrown, since it is the likely cause of the others.
 */
export async function withTeardown<T>(body: (defer: Defer) => Promise<T>): Promise<T> {
  const steps: (() => unknown)[] = []
  let [end] = await Promise.allSettled([body((step) => void steps.push(step))])
  for (let step = steps.pop(); step; step = steps.pop()) {
    try {
      await step()
    } catch (reason) {
      if (end.status === 'rejected') notify(`Stopping failed too: ${messageOf(reason)}`)
      else end = { status: 'rejected', reason }
    }
  }
  if (end.status === 'rejected') throw end.reason
  return end.value
}
