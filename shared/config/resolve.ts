import { type FieldError, invalidFields } from '../errors.ts'
import { parse, suggest } from '../parse.ts'
import { type Config, type ConfigFile, configFile, DEFAULT_MODEL, type Lane, profile } from './schema.ts'

export const DEFAULT_PROFILE = 'task'

const PRESETS = { openrouter: { baseUrl: 'https://openrouter.ai/api/v1', apiKeyEnv: 'OPENROUTER_API_KEY' } }

const OPENROUTER_LANE: ConfigFile['lanes'][number] = {
  name: 'openrouter',
  preset: 'openrouter',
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
  const lanes = stated.map(
    (lane): Lane => ({ baseUrl: '', ...(lane.preset && PRESETS[lane.preset]), ...lane }),
  )
  const builtIn = file.profiles.some(({ name }) => name === DEFAULT_PROFILE)
    ? []
    : [profile.parse({ name: DEFAULT_PROFILE })]
  const config = { ...file, lanes, profiles: [...file.profiles, ...builtIn] }
  const problems = [...findProblems(config)]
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
  for (const [index, lane] of config.lanes.entries()) {
    if (!lane.baseUrl) yield { field: `lanes[${index}]`, message: 'needs a baseUrl or a preset' }
  }
  for (const [index, { harness, command }] of config.profiles.entries()) {
    const field = `profiles[${index}].command`
    if (harness === 'command' && !command) yield { field, message: 'is required by the command harness' }
    if (harness !== 'command' && command) yield { field, message: 'needs "harness: command"' }
  }
  const { chatConcurrency, chatConcurrencyMax } = config.budgets
  if (chatConcurrency > chatConcurrencyMax) {
    const message = `is ${chatConcurrency}, above budgets.chatConcurrencyMax (${chatConcurrencyMax})`
    yield { field: 'budgets.chatConcurrency', message }
  }
}

/** The lanes that serve `model`, in their configured order. An empty `allowed` allows them all. */
export function lanesServing(config: Config, model: string, allowed: readonly string[] = []) {
  return config.lanes.flatMap((lane) => {
    const served = Object.hasOwn(lane.models, model) ? lane.models[model] : undefined
    return served && (allowed.length === 0 || allowed.includes(lane.name)) ? [{ lane, model: served }] : []
  })
}

export const servedModels = (config: Config): string[] => [
  ...new Set(config.lanes.flatMap((lane) => Object.keys(lane.models))),
]

export function explainNoLane(config: Config, model: string): string {
  if (servedModels(config).includes(model)) return `None of the task's lanes serves the model "${model}".`
  const hint = suggest(model, servedModels(config)) || '.'
  const advice = model === DEFAULT_MODEL ? 'Set OPENROUTER_API_KEY, or set' : 'Check'
  return `No lane serves the model "${model}"${hint} ${advice} "model" and "lanes" in oxfleet.yaml.`
}

/** Settings that are accepted but change nothing, so that nobody relies on one unawares. */
export function findInertSettings(config: Config): string[] {
  const used = {
    fallbackModels: config.fallbackModels.length > 0,
    forges: config.forges.length > 0,
    publicUrl: config.publicUrl,
    'lanes[].limits': config.lanes.some((lane) => lane.limits),
    'repositories[].secrets': config.repositories.some((repository) => repository.secrets),
    'repositories[].pullRequests': config.repositories.some((repository) => repository.pullRequests),
  }
  return Object.entries(used).flatMap(([key, isUsed]) => (isUsed ? [key] : []))
}
