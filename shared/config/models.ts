import { z } from 'zod'
import { strictObject } from '../contracts/parse.ts'
import { type WireName, wireName } from '../contracts/wires.ts'
import { utcDate } from '../units/calendar.ts'
import { name, positive, usd } from './fields.ts'
import type { Dialect } from './presets.ts'

const PRICES = {
  inputUsdPerMTok: usd,
  cachedInputUsdPerMTok: usd.optional(),
  cacheWriteUsdPerMTok: usd.optional(),
  outputUsdPerMTok: usd,
}
export const prices = z.object(PRICES)
export type Prices = z.infer<typeof prices>

/** The prices of a whole request whose prompt has more tokens than that. */
const tier = strictObject({ aboveTokens: positive, ...PRICES })
export type Tier = z.infer<typeof tier>

/** A model as a lane states it. What it leaves out comes from the catalogue. */
export const modelEntry = strictObject({
  id: name,
  ...PRICES,
  tiers: z.array(tier),
  contextTokens: positive,
  maxOutputTokens: positive,
  images: z.boolean(),
  reasoning: z.boolean(),
}).partial()
export type ModelEntry = z.infer<typeof modelEntry>

export const wires = z.array(wireName).min(1, 'must name at least one format')

export const catalogueEntry = modelEntry.extend({
  /** The levels of reasoning that it takes, weakest first. */
  efforts: z.array(z.string()).optional(),
  /** It is told how many tokens to think for, and not how hard. */
  thinksOnBudget: z.boolean().optional(),
  /** A rise in price that the provider has announced. */
  rise: prices.extend({ from: z.iso.date() }).optional(),
})
export type CatalogueEntry = z.infer<typeof catalogueEntry>

export interface Model
  extends Prices,
    Pick<CatalogueEntry, 'reasoning' | 'efforts' | 'thinksOnBudget' | 'rise'> {
  /** The provider's name for it. */
  id: string
  tiers: Tier[]
  contextTokens: number
  maxOutputTokens: number
  images: boolean
  /** The first is the one that it is best asked in. */
  wires: readonly WireName[]
  /** Undefined on a server of which nothing is known. */
  dialect: Dialect | undefined
}

export const pricesToday = <Known extends Pick<Model, 'rise'>>(model: Known): Known | Prices =>
  model.rise && model.rise.from <= utcDate(Date.now()) ? model.rise : model
