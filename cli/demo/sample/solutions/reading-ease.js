import { mean } from './mean.js'
import { sentenceLength } from './sentence-length.js'
import { syllables } from './syllables.js'
import { words } from './words.js'

export const readingEase = (text) =>
  Math.round(206.835 - 1.015 * sentenceLength(text).mean - 84.6 * mean(words(text).map(syllables)))
