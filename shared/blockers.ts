import { type Blocker, blockedBy } from './contracts/receipts.ts'

const NAMED = 3

export function awaitingDependencies(taskIds: readonly string[]): Blocker {
  const named = taskIds
    .toSorted()
    .slice(0, NAMED)
    .map((id) => `"${id}"`)
  const rest = taskIds.length > NAMED ? ` and ${taskIds.length - NAMED} more` : ''
  return blockedBy('dependency_not_ready', `Waits for ${named.join(', ')}${rest}.`, {
    needed: taskIds.length,
  })
}

export const explainNoSandbox = (problem: string): string =>
  `There is no sandbox: ${problem}\n` +
  'Without one, harnesses and their commands can read and change whatever their user can, your keys included. ' +
  'To accept that, set "sandbox: none" in oxfleet.yaml.'
