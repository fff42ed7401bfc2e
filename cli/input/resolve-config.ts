import { z } from 'zod'
import { cloudOf } from '../../shared/cloud/traits.ts'
import { findInCatalogue } from '../../shared/config/catalogue.ts'
import {
  type CatalogueEntry,
  type Model,
  type ModelEntry,
  type Prices,
  prices,
} from '../../shared/config/models.ts'
import { cloudPools } from '../../shared/config/pools.ts'
import { mannerOf, PRESETS, providerOf } from '../../shared/config/presets.ts'
import { explainNoProfile, resolveProfiles } from '../../shared/config/profiles.ts'
import { locate } from '../../shared/config/repositories.ts'
import { servedModels } from '../../shared/config/routes.ts'
import type { Lane } from '../../shared/config/schema.ts'
import { type Config, type ConfigFile, configFile, DEFAULT_MODEL } from '../../shared/config/schema.ts'
import { parse, suggest } from '../../shared/contracts/parse.ts'
import { type FieldError, invalidFields } from '../../shared/errors/errors.ts'
import { explainWrongFormat } from '../../shared/planning/check-tasks.ts'
import { hideUrlCredentials } from '../../shared/text/text.ts'

const OPENROUTER_LANE: ConfigFile['lanes'][number] = {
  name: 'openrouter',
  preset: 'openrouter',
  silenceSeconds: 600,
  models: {
    [DEFAULT_MODEL]: {
      inputUsdPerMTok: 0,
      outputUsdPerMTok: 0,
      contextTokens: 1_048_576,
      maxOutputTokens: 16_000,
    },
  },
}

/** Checks a parsed config file and fills in presets, built-in profiles and the lane that a lone key implies. */
export function resolveConfig(input: unknown, env: NodeJS.ProcessEnv): Config {
  const file = parse(configFile, input ?? {}, 'invalid_config')
  const stated = file.lanes.length === 0 && env.OPENROUTER_API_KEY ? [OPENROUTER_LANE] : file.lanes
  const problems: FieldError[] = []
  const lanes = stated.map((lane, index) => resolveLane(lane, index, problems))
  const config = { ...file, lanes, profiles: resolveProfiles(file.profiles) }
  problems.push(...findProblems(config), ...findProfileProblems(config, file.profiles))
  if (problems.length > 0) throw invalidFields('invalid_config', problems)
  return config
}

function* findProblems(config: Config): Iterable<FieldError> {
  for (const key of ['lanes', 'pools', 'profiles'] as const) {
    const names = config[key].map(({ name }) => name)
    for (const [index, name] of names.entries()) {
      if (names.indexOf(name) < index) {
        yield { field: `${key}[${index}].name`, message: `"${name}" is used twice` }
      }
    }
  }
  const served = servedModels(config)
  for (const [index, name] of config.fallbackModels.entries()) {
    const message = `no lane serves "${name}", so it has no price${suggest(name, served)}`
    if (!served.includes(name)) yield { field: `fallbackModels[${index}]`, message }
  }
  const [cloud] = cloudPools(config)
  if (cloud && !config.publicUrl) {
    const message = `is required by a ${cloud.kind} pool, whose ${cloudOf(cloud).noun}s reach the API there`
    yield { field: 'publicUrl', message }
  }
  if (cloud && config.publicUrl && hideUrlCredentials(config.publicUrl) !== config.publicUrl) {
    const message = `must have no user or password, since whoever can list the ${cloudOf(cloud).noun}s can read it`
    yield { field: 'publicUrl', message }
  }
  for (const [index, { url, watch }] of config.repositories.entries()) {
    const message = 'needs the url of a repository on one of the "forges"'
    if (watch && !locate(config, url)) yield { field: `repositories[${index}].watch`, message }
  }
  const { chatConcurrency, chatConcurrencyMax } = config.budgets
  if (chatConcurrency > chatConcurrencyMax) {
    const message = `is ${chatConcurrency}, above budgets.chatConcurrencyMax (${chatConcurrencyMax})`
    yield { field: 'budgets.chatConcurrency', message }
  }
}

function* findProfileProblems(config: Config, entries: ConfigFile['profiles']): Iterable<FieldError> {
  const served = servedModels(config)
  for (const [index, profile] of config.profiles.slice(0, entries.length).entries()) {
    const { harness, command, retryModel, fallbackProfile } = profile
    const problem = (key: string, message: string) => ({ field: `profiles[${index}].${key}`, message })
    if (harness === 'command' && !command) yield problem('command', 'is required by the command harness')
    if (harness !== 'command' && command) yield problem('command', 'needs "harness: command"')
    for (const key of ['retryModel', 'fallbackProfile'] as const) {
      if (entries[index]?.[key] && profile.maxRetries === 0)
        yield problem(key, 'is used only by a retry, so it needs maxRetries above 0')
    }
    if (retryModel && !served.includes(retryModel)) {
      yield problem('retryModel', `no lane serves "${retryModel}"${suggest(retryModel, served)}`)
    }
    const wrongFormat =
      retryModel && served.includes(retryModel) && explainWrongFormat(config, profile, retryModel)
    if (wrongFormat) yield problem('retryModel', wrongFormat)
    const unknown = fallbackProfile && explainNoProfile(config, fallbackProfile)
    if (unknown) yield problem('fallbackProfile', unknown)
  }
}

type LaneEntry = ConfigFile['lanes'][number]

const UNKNOWN_MODEL = { contextTokens: 200_000, maxOutputTokens: 16_000, images: false }
/** Every request holds money for its whole output limit, so a model's own is used only up to here. */
const MOST_OUTPUT_TOKENS = 32_000

/** Fills a lane in from its preset and the catalogue. What neither knows, and may not be guessed, goes to `problems`. */
function resolveLane(entry: LaneEntry, index: number, problems: FieldError[]): Lane {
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
