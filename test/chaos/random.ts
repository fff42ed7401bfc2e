import { createHash } from 'node:crypto'

/** The same seed and purpose give the same sequence. What it meets still depends on timing. */
export function seeded(seed, purpose) {
  let draws = 0
  const next = () =>
    createHash('sha256').update(`${seed} ${purpose} ${draws++}`).digest().readUInt32BE() / 2 ** 32
  return {
    next,
    between: (min, max) => min + next() * (max - min),
    pick: (items) => items[Math.floor(next() * items.length)],
  }
}
