// Writes shared/config/catalogue.json from two installed packages, with no network. Run it after updating either.
import { execFileSync } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { findProvider } from '@pydantic/genai-prices'
import { findOpenCode } from '../host/harnesses/opencode/server-pool.ts'
import { offlineEnv, seedState } from '../host/harnesses/opencode/settings.ts'

const SOURCE =
  'models.dev (MIT), as bundled with opencode-ai; announced rises and some tiers from @pydantic/genai-prices (MIT). Made by `npm run catalogue`.'

/** Each preset, by the name that the two sources have for its provider. */
const PRESETS = {
  anthropic: 'anthropic',
  azure: 'azure',
  cerebras: 'cerebras',
  google: 'gemini',
  groq: 'groq',
  openai: 'openai',
  opencode: 'zen',
  openrouter: 'openrouter',
  venice: 'venice',
  vercel: 'vercel',
  zai: 'zai',
}

async function listModels() {
  const state = mkdtempSync(join(tmpdir(), 'oxfleet-catalogue-'))
  const provider = Object.fromEntries(Object.keys(PRESETS).map((id) => [id, { options: { apiKey: 'none' } }]))
  try {
    await seedState(state, undefined)
    const text = execFileSync(findOpenCode(), ['models', '--verbose'], {
      cwd: state,
      env: { ...offlineEnv(state), OPENCODE_CONFIG_CONTENT: JSON.stringify({ provider }) },
      encoding: 'utf8',
      maxBuffer: 2 ** 26,
    })
    return [...text.matchAll(/^\{\n[\s\S]*?^\}$/gm)].map(([json]) => JSON.parse(json))
  } finally {
    rmSync(state, { recursive: true })
  }
}

/** models.dev has 0 for a price that it does not know. */
const toPrices = ({ input, output, cache }) => ({
  inputUsdPerMTok: input,
  cachedInputUsdPerMTok: cache?.read || undefined,
  cacheWriteUsdPerMTok: cache?.write || undefined,
  outputUsdPerMTok: output,
})

/** The last prices that genai-prices has for a model, at the base or at its first tier. */
function findLatest({ providerID, id }) {
  const { prices } = findProvider({ providerId: providerID })?.models.find((each) => each.id === id) ?? {}
  const dated = Array.isArray(prices) ? prices.at(-1) : { prices }
  const {
    input_mtok: input,
    output_mtok: output,
    cache_read_mtok: read,
    cache_write_mtok: write,
  } = dated.prices ?? {}
  const at = (pick) =>
    toPrices({ input: pick(input), output: pick(output), cache: { read: pick(read), write: pick(write) } })
  const aboveTokens = input?.tiers?.[0]?.start
  return {
    from: dated.constraint?.start_date,
    base: at((price) => price?.base ?? price),
    tier: aboveTokens && { aboveTokens, ...at((price) => price?.tiers?.[0].price ?? price) },
  }
}

function priceOf(model) {
  const { cost, id, limit } = model
  if (cost.input === 0 && !/.\bfree$/.test(id.split('/').at(-1))) return {}
  const { from, base, tier } = findLatest(model)
  const tiers = cost.tiers?.map((each) => ({ aboveTokens: each.tier.size, ...toPrices(each) }))
  const isTierMissing = tier?.aboveTokens < limit.context && base.inputUsdPerMTok === cost.input
  return {
    ...toPrices(cost),
    tiers: tiers ?? (isTierMissing ? [tier] : undefined),
    // A router's prices follow its providers', so a dated one there is no announcement.
    rise:
      from && !tier && !id.includes('/') && base.inputUsdPerMTok > cost.input ? { from, ...base } : undefined,
  }
}

function toEntry(model) {
  const { limit, capabilities, variants = {} } = model
  const thinksOnBudget = /budget|max_tokens/i.test(JSON.stringify(variants))
  return {
    ...priceOf(model),
    contextTokens: limit.input || limit.context || undefined,
    maxOutputTokens: limit.output || undefined,
    images: capabilities.input.image,
    reasoning: capabilities.reasoning,
    ...(thinksOnBudget ? { thinksOnBudget } : { efforts: Object.keys(variants) }),
  }
}

// One whose id is not the API's is a dearer or cheaper service of another model.
const models = (await listModels()).filter(
  ({ id, api, capabilities }) => capabilities.toolcall && api.id === id,
)
const providers = Object.entries(PRESETS).map(([providerID, preset]) => {
  const lines = models
    .filter((model) => model.providerID === providerID)
    .map((model) => `      ${JSON.stringify(model.id)}: ${JSON.stringify(toEntry(model))}`)
  return `    "${preset}": {\n${lines.join(',\n')}\n    }`
})
writeFileSync(
  new URL('../shared/config/catalogue.json', import.meta.url),
  `{\n  "source": "${SOURCE}",\n  "providers": {\n${providers.join(',\n')}\n  }\n}\n`,
)
console.log(`Wrote ${models.length} models.`)
