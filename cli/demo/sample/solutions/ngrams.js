import { words } from './words.js'

export function ngrams(text, n) {
  const all = words(text)
  return all.slice(n - 1).map((_, start) => all.slice(start, start + n).join(' '))
}
