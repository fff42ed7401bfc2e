import { bash } from './provider.ts'
import { gate } from './until.ts'

export const FIVE_STEPS = [1, 2, 3, 4, 5].map((n) => `step ${n}`).join('\n')

/**
 * Six turns: five append a line, as far as the conversation knows them done, and the last ends.
 * Turn `pausedAt` is not answered until `release` is called.
 */
export function sixTurns(provider, pausedAt = 3) {
  const release = gate()
  provider.requests.length = 0
  provider.script = async ({ results }) => {
    const step = results.length + 1
    if (step === pausedAt) await release.opened
    return step > 5 ? { text: 'Done.' } : bash(`echo "step ${step}" | tee -a steps`)
  }
  const turnsOf = (prompt) =>
    provider.requests.filter((request) => request.prompt === prompt).map(({ results }) => results.length + 1)
  return { release: release.open, turnsOf }
}
