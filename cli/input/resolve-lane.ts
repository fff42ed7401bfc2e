import { z } from 'zod'
import { findInCatalogue } from '../../shared/config/catalogue.ts'
import {
  type CatalogueEntry,
  type Model,
  type ModelEntry,
  type Prices,
  prices,
} from '../../shared/config/models.ts'
import { mannerOf, PRESETS, providerOf } from '../../shared/config/presets.ts'
import type { ConfigFile, Lane } from '../../shared/config/schema.ts'
import type { FieldError } from '../../shared/errors/errors.ts'

type LaneEntry = ConfigFile['lanes'][number]

const UNKNOWN_MODEL = { contextTokens: 200_000, maxOutputTokens: 16_000, images: false }
/** Every request holds money for its whole output limit, so a model's own is used only up to here. */
const MOST_OUTPUT_TOKENS = 32_000

/** Fills a lane in from its preset and the catalogue. What neither knows, and may not be guessed, goes to `problems`. */
export function resolveLane(entry: LaneEntry, index: number, problems: FieldError[]): Lane {
  const { baseUrl = '', apiKeyEnv, ids = {} } = PRESETS[entry.preset ?? ''] ?? {}
  const lane = { baseUrl, apiKeyEnv, ...entry }
  if (!lane.baseUrl) {
    const message = lane.preset
      ? `needs a baseUrl, which "${lane.preset}" cannot know`
      : 'needs a baseUrl or a preset'
    problems.push({ field: `lanes[${index}]`, message })
  }
  const models = Object.entries(entry.models).map(([name, stated]) => {
    const id = stated.id ?? (Object.hasOwn(ids, name) ? ids[name] : undefined) ?? name
    const miss = (key: string, message: string) =>
      problems.push({ field: z.core.toDotPath(['lanes', index, 'models', name, key]), message })
    return [name, resolveModel(entry, name, { ...stated, id }, miss)]
  })
  return { ...lane, models: Object.fromEntries(models) }
}

function resolveModel(
  lane: LaneEntry,
  name: string,
  stated: ModelEntry & { id: string },
  miss: (key: string, message: string) => void,
): Model {
  const provider = providerOf(lane)
  const { wires, ...dialect } = mannerOf(provider ?? '', stated.id)
  // On Azure the id names a deployment, and only the name can say which model that is.
  const known =
    findInCatalogue(provider, stated.id) ?? (provider === 'azure' ? findInCatalogue(provider, name) : {})
  const model = { ...UNKNOWN_MODEL, ...known, ...stated }
  for (const key of ['inputUsdPerMTok', 'outputUsdPerMTok'] as const) {
    if (model[key] !== undefined) continue
    miss(key, provider ? `is required, since the catalogue has no price for "${stated.id}"` : 'is required')
  }
  if (dialect.cutsPrompts && !stated.contextTokens) {
    miss(
      'contextTokens',
      `is required: ${provider} cuts a longer prompt in silence. Give the window that it runs with.`,
    )
  }
  const { contextTokens, maxOutputTokens } = model
  const roomyOutput = Math.min(maxOutputTokens, MOST_OUTPUT_TOKENS, Math.ceil(contextTokens / 4))
  return {
    ...model,
    ...priceModel(stated, known ?? {}),
    maxOutputTokens: stated.maxOutputTokens ?? roomyOutput,
    wires: lane.wires ?? (lane.preset ? wires : undefined) ?? ['chat'],
    dialect: provider ? dialect : undefined,
  }
}

/** What a lane states wins, also after an announced rise. It gets the catalogue's other prices in proportion. */
function priceModel(entry: ModelEntry, known: CatalogueEntry): Prices & Pick<Model, 'tiers' | 'rise'> {
  const stated = prices.partial().parse(entry)
  function scale(listed: Partial<Prices>, base: Partial<Prices>): Prices {
    const ratio = (key: keyof Prices) => (base[key] ? (stated[key] ?? base[key]) / base[key] : 1)
    const [input, output] = [ratio('inputUsdPerMTok'), ratio('outputUsdPerMTok')]
    const times = (price: number | undefined, by: number) => price && price * by
    return {
      inputUsdPerMTok: (listed.inputUsdPerMTok ?? 0) * input,
      cachedInputUsdPerMTok: times(listed.cachedInputUsdPerMTok, input),
      cacheWriteUsdPerMTok: times(listed.cacheWriteUsdPerMTok, input),
      outputUsdPerMTok: (listed.outputUsdPerMTok ?? 0) * output,
    }
  }
  const { rise, tiers = [] } = known
  return {
    ...scale(known, known),
    ...stated,
    tiers: entry.tiers ?? tiers.map((tier) => ({ ...tier, ...scale(tier, known) })),
    rise: rise && { from: rise.from, ...scale(rise, rise), ...stated },
  }
}
