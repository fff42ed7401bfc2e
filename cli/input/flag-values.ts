import { InvalidArgumentError } from 'commander'
import type { Prices } from '../../shared/config/models.ts'

const number = (what: string, isValid: (value: number) => boolean) => (text: string) => {
  if (!/^\d*\.?\d+$/.test(text) || !isValid(Number(text))) {
    throw new InvalidArgumentError(`It must be ${what}.`)
  }
  return Number(text)
}
export const positive = number('a whole number above 0', (n) => Number.isInteger(n) && n > 0)
export const port = number('a port from 0 to 65535', (n) => Number.isInteger(n) && n < 65_536)
export const dollars = number('an amount of dollars, such as 2.50', () => true)

export function ago(text: string): Date {
  const [, n, unit] = /^(\d{1,4})([mhd])$/.exec(text) ?? []
  if (!unit) throw new InvalidArgumentError('It must be an age, such as 30m, 12h or 7d.')
  return new Date(Date.now() - Number(n) * 60_000 * (unit === 'm' ? 1 : unit === 'h' ? 60 : 1440))
}

export const add = (text: string, earlier: string[] = []): string[] => [...earlier, text]

export function addUrl(text: string, earlier: string[] = []): string[] {
  if (!/^https?:\/\//.test(text) || !URL.canParse(text)) {
    throw new InvalidArgumentError('It must be an http or https URL.')
  }
  return [...earlier, text]
}

export function steps(text: string): number[] {
  const sizes = text.split(',').map((size) => (/^\d+$/.test(size.trim()) ? Number(size) : 0))
  if (sizes.some((size, index) => size <= (sizes[index - 1] ?? 0) || size > 1000)) {
    throw new InvalidArgumentError('It must be rising numbers from 1 to 1000, such as 4,8,15.')
  }
  return sizes
}

export function prices(text: string): Prices {
  const given = text
    .trim()
    .split(/ *[, ] */)
    .map((price) => (/^\$?\d*\.?\d+$/.test(price) ? Number(price.replace('$', '')) : -1))
  const [inputUsdPerMTok = -1, outputUsdPerMTok = -1, cachedInputUsdPerMTok, ...more] = given
  if (
    Math.min(outputUsdPerMTok, ...given) < 0 ||
    more.length > 0 ||
    (cachedInputUsdPerMTok ?? 0) > inputUsdPerMTok
  ) {
    throw new InvalidArgumentError(
      'It must be the prices of input, of output and perhaps of cached input, such as 1.25,10 or 1.25,10,0.125.',
    )
  }
  return { inputUsdPerMTok, cachedInputUsdPerMTok, outputUsdPerMTok }
}
