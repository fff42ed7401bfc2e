const STOP_WORDS = new Set(['a', 'an', 'and', 'in', 'is', 'it', 'of', 'on', 'the', 'to'])

export const isStopWord = (word) => STOP_WORDS.has(word)
