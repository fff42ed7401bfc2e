/** Stops asking for items once it has `limit`. */
export async function collect<Item>(items: AsyncIterable<Item>, limit = Number.POSITIVE_INFINITY) {
  const all: Item[] = []
  for await (const item of items) {
    if (all.push(item) >= limit) break
  }
  return all
}
