/** The start of `text`, cut between characters and marked when it was longer. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`
}

/** The end of `text`, which is where a failing command says why. */
export function tail(text: string, length: number): string {
  return text.length <= length ? text : `…${text.slice(1 - length).replace(/^[\udc00-\udfff]/, '')}`
}

export const oneLine = (text: string): string => text.replace(/[\s\p{Cc}]+/gu, ' ').trim()

/** Postgres `text` cannot hold NUL. */
export const withoutNul = (text: string): string => text.replaceAll('\0', '\ufffd')

export const hideUrlCredentials = (text: string): string => text.replace(/(https?:\/\/)[^/\s]*@/gi, '$1')

export const count = (n: number, one: string, many = `${one}s`): string => `${n} ${n === 1 ? one : many}`

export const shellQuote = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`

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

/** Fences text so that nothing in it can end the fence. */
export function fence(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2)
  const ticks = '`'.repeat(longest + 1)
  return `${ticks}text\n${text}\n${ticks}`
}

/** For a command that a person is to paste. */
export const quoteForShell = (word: string): string =>
  /^[\w./@+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`
