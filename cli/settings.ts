import { existsSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { parse as parseEnv } from 'dotenv'
import { z } from 'zod'
import { resolveConfig } from '../shared/config/resolve.ts'
import { type Config, configFile } from '../shared/config/schema.ts'
import { parseData } from '../shared/files/parse-data.ts'
import { tidy } from '../shared/files/tidy.ts'
import { isGitUrl } from '../shared/git/resolve-base.ts'
import { parse } from '../shared/parse.ts'
import { readDataFile, readText } from './read-data-file.ts'

export interface CommonFlags {
  config?: string
  data?: string
  port?: number
  listen?: string
}

export interface Settings {
  config: Config
  configPath: string | undefined
  dataDir: string
  /** The process's environment, over the `.env` file beside the config. */
  env: NodeJS.ProcessEnv
  /** What no sandbox may show. */
  privatePaths: string[]
}

const url = (protocol: RegExp, example: string) =>
  z
    .string()
    .regex(protocol, `must be a URL such as ${example}, whether it comes from the environment or from .env`)
    .optional()

/** An empty variable counts as unset. */
const variables = z.object({
  DATABASE_URL: url(/^(postgres(ql)?:\/\/|$)/, 'postgres://host/name'),
  REDIS_URL: url(/^(rediss?:\/\/|$)/, 'redis://host'),
  OXFLEET_URL: url(/^(https?:\/\/|$)/, 'http://127.0.0.1:4141'),
  OXFLEET_LOG_LEVEL: z
    .enum(['error', 'warn', 'info', 'debug', ''], 'must be error, warn, info or debug')
    .optional(),
})

export function findUpward(name: string, folder = process.cwd()): string | undefined {
  if (existsSync(join(folder, name))) return join(folder, name)
  return dirname(folder) === folder ? undefined : findUpward(name, dirname(folder))
}

/** A path in a file is relative to that file. */
export function locateRepository(repository: string, from: string): string {
  const path = resolve(from, repository.replace(/^~(?=\/|$)/, homedir()))
  return isGitUrl(repository) && !existsSync(path) ? repository : path
}

/** The process's environment, over the folder's `.env` file if it has one. */
export function loadEnvironment(folder: string): { env: NodeJS.ProcessEnv; envPath?: string } {
  const envPath = join(folder, '.env')
  // A Python virtual environment is often a folder of that name.
  if (!statSync(envPath, { throwIfNoEntry: false })?.isFile()) return { env: { ...process.env } }
  // Node's own reader loses the key that follows a blank or an indented line.
  return { env: { ...parseEnv(readText(envPath)), ...process.env }, envPath }
}

export function loadSettings(flags: CommonFlags): Settings {
  const configPath = flags.config ? resolve(flags.config) : findUpward('oxfleet.yaml')
  const home = configPath ? dirname(configPath) : process.cwd()
  const { env, envPath } = loadEnvironment(home)
  parse(variables, env, 'invalid_environment')
  const config = configPath
    ? readDataFile(configPath, parseData, ({ data }) => resolveConfig(tidy(configFile, data), env))
    : resolveConfig({}, env)
  const repositories = config.repositories.map((entry) => ({
    ...entry,
    url: locateRepository(entry.url, home),
  }))
  const dataDir = flags.data ? resolve(flags.data) : join(home, '.oxfleet')
  const privatePaths = [dataDir, ...(envPath ? [envPath] : []), ...(configPath ? [configPath] : [])]
  return { config: { ...config, repositories }, configPath, dataDir, env, privatePaths }
}
