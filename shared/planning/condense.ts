import { clip, tail } from '../text.ts'

/** Its start and its end, with a word of what is missing between them. */
export function excerpt(text: string, length: number): string {
  if (text.length <= length) return text
  const half = Math.max(2, Math.floor((length - 50) / 2))
  return `${clip(text, half)}\n[${text.length - 2 * half} characters left out]\n${tail(text, half)}`
}

/** Makes texts fit `length` together. Short ones stay whole, and the long ones share what those leave. */
export function condense(texts: readonly string[], length: number): string[] {
  let left = length
  let share = Number.POSITIVE_INFINITY
  for (const [index, size] of texts
    .map((text) => text.length)
    .sort((a, b) => a - b)
    .entries()) {
    const even = Math.floor(left / (texts.length - index))
    if (size > even) {
      share = even
      break
    }
    left -= size
  }
  return texts.map((text) => excerpt(text, share))
}
