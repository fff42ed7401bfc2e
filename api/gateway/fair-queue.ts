/** The line that goes before all others. */
export const CHAT_LINE = 'chat'

/** One line for each dispatch. The lines take turns, and each keeps its own order. */
export class FairQueue<Item extends { line: string; turn: number }> {
  /** In the order of their turns. */
  readonly #lines = new Map<string, { items: Item[]; since: number }>()

  get isEmpty(): boolean {
    return this.#lines.size === 0
  }

  add(item: Item, now: number, isFirst = false): void {
    const line = this.#lines.get(item.line) ?? { items: [], since: now }
    line.items.splice(isFirst ? 0 : line.items.length, 0, item)
    this.#lines.set(item.line, line)
  }

  /** False when it had already left. With `servedAt`, its line has had its turn. */
  remove(item: Item, servedAt?: number): boolean {
    const line = this.#lines.get(item.line)
    if (!line?.items.includes(item)) return false
    line.items.splice(line.items.indexOf(item), 1)
    if (servedAt !== undefined || line.items.length === 0) this.#lines.delete(item.line)
    if (servedAt !== undefined && line.items.length > 0) {
      this.#lines.set(item.line, { ...line, since: servedAt })
    }
    return true
  }

  /** Every item in the order of serving, with its `turn` set for comparing with other instances' queues. */
  inOrder(now: number): Item[] {
    const ranked = [...this.#lines].flatMap(([name, { items, since }]) =>
      items.map((item, place) => {
        item.turn = name === CHAT_LINE ? 0 : place === 0 ? since : now
        return { item, round: name === CHAT_LINE ? -1 : place }
      }),
    )
    return ranked.sort((a, b) => a.round - b.round).map(({ item }) => item)
  }
}
