import { OxfleetError } from '../errors/errors.ts'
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
  if (unset.size === 0) return
  throw new OxfleetError(
    'secret_missing',
    `The repository's secrets name what is not set on the server: ${[...unset].join(', ')}`,
  )
}
