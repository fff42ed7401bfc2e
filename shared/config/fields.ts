import { z } from 'zod'
import { filledText } from '../contracts/parse.ts'
import { MAX_USD } from '../units/money.ts'

export const name = filledText(200)
export const positive = z
  .int()
  .min(1)
  .max(2 ** 31 - 1)
export const usd = z.number().min(0).max(MAX_USD)
export const seconds = z
  .number()
  .positive()
  .max(7 * 86_400)
export const httpUrl = z.url({ protocol: /^https?$/, error: 'must be an http or https URL' })
export const variable = z.string().regex(/^[A-Za-z_]\w*$/, 'must be the name of an environment variable')
