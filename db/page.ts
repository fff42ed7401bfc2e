import type { Page, PageRequest } from '../shared/contracts/http.ts'

/** Turns a query's rows, of which one more than `limit` was asked for, into a page. */
export function toPage<Row, Item>(
  rows: readonly Row[],
  { limit }: PageRequest,
  cursorOf: (row: Row) => number,
  toItem: (row: Row) => Item,
): Page<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined
  return { items: rows.slice(0, limit).map(toItem), next: last === undefined ? null : String(cursorOf(last)) }
}
