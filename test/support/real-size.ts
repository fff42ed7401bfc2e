import { seeded } from '../chaos/random.ts'

// A task of real size: 45 turns that grow to 150,000 tokens, cached, at $3, $0.30 and $15 a million. That is $1.60.
export const TOKENS_PER_TURN = 3300
export const OUTPUT_PER_TURN = 100

export function costOfTurn(turn, isCached) {
  const cached = isCached ? (turn - 1) * TOKENS_PER_TURN : 0
  return (0.3 * cached + 3.75 * (turn * TOKENS_PER_TURN - cached) + 15 * OUTPUT_PER_TURN) / 1e6
}

export const costOfTask = (turns) =>
  Array.from({ length: turns }, (_, n) => costOfTurn(n + 1, true)).reduce((sum, cost) => sum + cost)

/** From 20 to 70 turns, which cost from $0.47 to $3.36. */
export function mixedLengths(seed, count) {
  const { between } = seeded(seed, 'lengths')
  return Array.from({ length: count }, () => Math.floor(between(20, 71)))
}

/** How many tasks a ceiling finishes for one who knows their lengths, and takes the shortest first. */
export function countBest(lengths, ceiling) {
  let left = ceiling
  return lengths
    .toSorted((a, b) => a - b)
    .filter((turns) => {
      left -= costOfTask(turns)
      return left >= 0
    }).length
}
