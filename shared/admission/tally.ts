import { blockedBy } from '../contracts/receipts.ts'

export class Tally extends Map<string | null, number> {
  of = (key: string | null): number => this.get(key) ?? 0
  add = (key: string | null, n = 1): void => void this.set(key, this.of(key) + n)
}

export function shortOf(resource: string, what: string, scope: string | null, limit: number, used: number) {
  if (used < limit) return undefined
  const message = `${used} of ${limit} ${what} are in use.`
  return blockedBy('capacity_deferred', message, { resource, scope, limit, used, needed: 1 })
}
