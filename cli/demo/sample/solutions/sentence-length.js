import { mean } from './mean.js'
import { median } from './median.js'
import { sentences } from './sentences.js'
import { words } from './words.js'

export function sentenceLength(text) {
  const lengths = sentences(text).map((sentence) => words(sentence).length)
  return { mean: mean(lengths), median: median(lengths) }
}
