import type { Config } from '../../shared/config/schema.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'

/** Undefined for a lane that takes none. */
export function readLaneKey(
  { name, apiKeyEnv }: { name: string; apiKeyEnv?: string },
  env: NodeJS.ProcessEnv,
): string | undefined {
  if (!apiKeyEnv) return undefined
  const key = env[apiKeyEnv]?.trim()
  if (!key) {
    throw new OxfleetError(
      'key_missing',
      `The lane "${name}" takes its key from ${apiKeyEnv}, which is not set. Export it, or put it in a .env file beside the config.`,
    )
  }
  if (/[^ -~]/.test(key))
    throw new OxfleetError('key_missing', `${apiKeyEnv} has a character that no key has.`)
  return key
}

export function readLaneKeys(config: Config, env: NodeJS.ProcessEnv): Map<string, string> {
  const keys = new Map<string, string>()
  for (const lane of config.lanes) {
    const key = readLaneKey(lane, env)
    if (key) keys.set(lane.name, key)
  }
  return keys
}
