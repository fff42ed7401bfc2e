import { OxfleetError } from '../errors.ts'
import { findDefaults } from '../forges/locate.ts'
import type { Config } from './schema.ts'

export const PHASES = ['setup', 'harness', 'validate'] as const
export type Phase = (typeof PHASES)[number]

const namesOf = (config: Config, repository: string, phase: Phase): string[] =>
  findDefaults(config, repository)?.secrets?.[phase] ?? []

/** They are read for each lease, and never stored. */
export function readSecrets(
  config: Config,
  repository: string,
  env: NodeJS.ProcessEnv,
): Record<Phase, Record<string, string>> {
  const of = (phase: Phase) =>
    Object.fromEntries(
      namesOf(config, repository, phase).flatMap((name) => (env[name] ? [[name, env[name]]] : [])),
    )
  return { setup: of('setup'), harness: of('harness'), validate: of('validate') }
}

export function checkSecrets(config: Config, repository: string, env: NodeJS.ProcessEnv): void {
  const unset = new Set(
    PHASES.flatMap((phase) => namesOf(config, repository, phase)).filter((name) => !env[name]),
  )
  if (unset.size === 0) return
  throw new OxfleetError(
    'secret_missing',
    `The repository's secrets name what is not set on the server: ${[...unset].join(', ')}`,
  )
}
