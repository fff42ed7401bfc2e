import { createHash } from 'node:crypto'

export const sha256 = (content: string | Uint8Array): string =>
  createHash('sha256').update(content).digest('hex')

export const digestOf = (content: string | Uint8Array): string => `sha256:${sha256(content)}`

/** Equal values give equal digests, whatever the order of their keys. */
export function digestOfJson(value: unknown): string {
  const sortKeys = (_key: string, item: unknown) =>
    item && typeof item === 'object' && !Array.isArray(item)
      ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1)))
      : item
  return digestOf(JSON.stringify(value, sortKeys))
}
