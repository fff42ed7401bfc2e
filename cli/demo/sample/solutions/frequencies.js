import { tally } from './tally.js'
import { words } from './words.js'

export const frequencies = (text) => [...tally(words(text))].sort((a, b) => b[1] - a[1])
