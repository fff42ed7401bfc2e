import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Config } from '../../shared/config/schema.ts'
import { messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import { type Log, warnOf } from '../../shared/runtime/log.ts'
import { every, type Stoppable } from '../../shared/runtime/timing.ts'
import { loadSettings, type Settings } from '../input/settings.ts'
import { notify } from '../output/terminal.ts'

const LOOK_MS = 1000
/** The gateway and the hosts are built from these. */
const FIXED = ['lanes', 'pools', 'sandbox', 'sandboxPaths', 'publicUrl'] as const
/** These name the lanes' models, so they wait along with them. */
const WITH_LANES = ['model', 'fallbackModels', 'profiles'] as const
const FIXED_VARIABLES = ['DATABASE_URL', 'REDIS_URL', 'OXFLEET_TOKEN', 'OXFLEET_URL', 'OXFLEET_LOG_LEVEL']

function readIfThere(path: string): string | undefined {
  try {
    return readFileSync(path, 'latin1')
  } catch {
    return undefined
  }
}

/** Puts what a running server can take of `next` into `settings`, which every role reads as it goes. Gives the names of the rest. */
function takeOver({ config, env }: Settings, next: Settings): string[] {
  const differs = (key: keyof Config) => !isDeepStrictEqual(config[key], next.config[key])
  const keys = [...FIXED, ...(differs('lanes') ? WITH_LANES : [])].filter(differs)
  const variables = [...FIXED_VARIABLES, ...config.lanes.flatMap(({ apiKeyEnv }) => apiKeyEnv ?? [])]
  const changed = [...new Set(variables)].filter((name) => env[name] !== next.env[name])
  const { hostTimeoutSeconds } = config.recovery
  const isTimeoutChanged = hostTimeoutSeconds !== next.config.recovery.hostTimeoutSeconds

  Object.assign(config, {
    ...{ webhook: undefined, ...next.config, recovery: { ...next.config.recovery, hostTimeoutSeconds } },
    ...Object.fromEntries(keys.map((key) => [key, config[key]])),
  })
  for (const name of Object.keys({ ...env, ...next.env }))
    if (!changed.includes(name)) env[name] = next.env[name]
  return [...keys, ...(isTimeoutChanged ? ['recovery.hostTimeoutSeconds'] : []), ...changed]
}

/** Reloads the config and its `.env` when they change. `notice` says why the server does not run on all that they say. */
export function followConfig(
  settings: Settings,
  log: Log,
  onChange: () => Promise<void>,
): Stoppable & { notice(): string | null } {
  const { configPath: path, dataDir } = settings
  const read = () => (path ? [readIfThere(path), readIfThere(join(dirname(path), '.env'))] : [])
  let [taken, seen] = [read(), read()]
  let notice: string | null = null

  async function look(): Promise<void> {
    const [before, now] = [seen, read()]
    seen = now
    // An editor may be in the middle of saving it.
    if (!isDeepStrictEqual(now, before) || isDeepStrictEqual(now, taken)) return
    taken = now
    try {
      if (now[0]?.trim() === '') throw new OxfleetError('invalid_config', `${path} is empty.`)
      const next = loadSettings({ config: path, data: dataDir })
      checkWebhook(next)
      const waiting = takeOver(settings, next)
      notice =
        waiting.length > 0
          ? `The config was reloaded, but a change to this needs a restart: ${waiting.join(', ')}.`
          : null
    } catch (error) {
      notice = `The changed config was refused, and the one before stays in force. ${messageOf(error)}`
    }
    await onChange()
    log[notice ? 'warn' : 'info'](notice ?? 'the config was reloaded')
    notify(notice ?? 'The config was reloaded.')
  }
  return { ...every(LOOK_MS, look, warnOf(log, 'the config could not be reloaded')), notice: () => notice }
}

export function checkWebhook({ config, env }: Settings): void {
  const { urlEnv } = config.webhook ?? {}
  if (urlEnv && !/^https?:\/\//.test(env[urlEnv] ?? ''))
    throw new OxfleetError(
      'invalid_config',
      `The webhook takes its URL from ${urlEnv}, which is not set to one.`,
    )
}
