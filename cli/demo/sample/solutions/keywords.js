import { frequencies } from './frequencies.js'
import { isStopWord } from './stop-words.js'

export const keywords = (text, n) =>
  frequencies(text)
    .map(([word]) => word)
    .filter((word) => !isStopWord(word))
    .slice(0, n)
