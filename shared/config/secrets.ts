import { OxfleetError } from '../errors/errors.ts'
import { SHORTEST_SECRET } from '../text/redact.ts'
import { findDefaults } from './repositories.ts'
import type { Config } from './schema.ts'

const SECRET_USES = ['setup', 'harness', 'validate'] as const
type SecretUse = (typeof SECRET_USES)[number]

const namesOf = (config: Config, repository: string, use: SecretUse): string[] =>
  findDefaults(config, repository)?.secrets?.[use] ?? []

/** They are read for each lease, and never stored. */
export function readSecrets(
  config: Config,
  repository: string,
  env: NodeJS.ProcessEnv,
): Record<SecretUse, Record<string, string>> {
  const of = (use: SecretUse) =>
    Object.fromEntries(
      namesOf(config, repository, use).flatMap((name) => (env[name] ? [[name, env[name]]] : [])),
    )
  return { setup: of('setup'), harness: of('harness'), validate: of('validate') }
}

export function checkSecrets(config: Config, repository: string, env: NodeJS.ProcessEnv): void {
  const unset = new Set(
    SECRET_USES.flatMap((use) => namesOf(config, repository, use)).filter((name) => !env[name]),
  )
  const short = SECRET_USES.flatMap((use) => namesOf(config, repository, use)).find(
    (name) => env[name] && env[name].trim().length < SHORTEST_SECRET,
  )
  if (short) {
    const message = `The secret ${short} has fewer than ${SHORTEST_SECRET} characters, too few to be hidden. Use a longer one, or put it under "env" if it is no secret.`
    throw new OxfleetError('secret_too_short', message)
  }
  if (unset.size === 0) return
  throw new OxfleetError(
    'secret_missing',
    `The repository's secrets name what is not set on the server: ${[...unset].join(', ')}`,
  )
}
