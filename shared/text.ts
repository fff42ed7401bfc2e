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
