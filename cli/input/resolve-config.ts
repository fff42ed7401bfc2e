import { resolveProfiles } from '../../shared/config/profiles.ts'
import { servedModels } from '../../shared/config/routes.ts'
import { type Config, type ConfigFile, configFile, DEFAULT_MODEL } from '../../shared/config/schema.ts'
import { parse, suggest } from '../../shared/contracts/parse.ts'
import { type FieldError, invalidFields } from '../../shared/errors/errors.ts'
import { resolveLane } from './resolve-lane.ts'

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
  const config = {
    ...file,
    lanes,
    profiles: resolveProfiles(file.profiles),
  }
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
  if (!config.publicUrl && config.pools.some(({ kind }) => kind === 'gce')) {
    yield { field: 'publicUrl', message: 'is required by a gce pool, whose VMs reach the API there' }
  }
  const { chatConcurrency, chatConcurrencyMax } = config.budgets
  if (chatConcurrency > chatConcurrencyMax) {
    const message = `is ${chatConcurrency}, above budgets.chatConcurrencyMax (${chatConcurrencyMax})`
    yield { field: 'budgets.chatConcurrency', message }
  }
}

function* findProfileProblems(config: Config, entries: ConfigFile['profiles']): Iterable<FieldError> {
  const [names, served] = [config.profiles.map(({ name }) => name), servedModels(config)]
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
    if (fallbackProfile && !names.includes(fallbackProfile)) {
      yield problem(
        'fallbackProfile',
        `there is no profile "${fallbackProfile}"${suggest(fallbackProfile, names)}`,
      )
    }
  }
}
