export const syllables = (word) => Math.max(1, word.replace(/(?<!l)e$/, '').match(/[aeiouy]+/g)?.length ?? 0)
