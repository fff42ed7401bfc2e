import { statSync } from 'node:fs'
import { delimiter, dirname, join, resolve } from 'node:path'
import { z } from 'zod'
import { type Config, configFile } from '../../shared/config/schema.ts'
import { parse } from '../../shared/contracts/parse.ts'
import { parseData } from '../../shared/files/parse-data.ts'
import { tidy } from '../../shared/files/tidy.ts'
import { notify } from '../output/terminal.ts'
import { findUpward, locateRepository } from './find-repository.ts'
import { readDataFile, readEnvFile, readText } from './read-files.ts'
import { resolveConfig } from './resolve-config.ts'

export interface CommonFlags {
  config?: string
  data?: string
  port?: number
  listen?: string
  json?: boolean
}

/** Where a fleet's files are. That is enough to find its server, even while its config is broken. */
export interface Place {
  configPath: string | undefined
  dataDir: string
  /** The process's environment, over the `.env` file beside the config. */
  env: NodeJS.ProcessEnv
  envPath?: string | undefined
}

export interface Settings extends Place {
  config: Config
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
    .enum(
      ['error', 'warn', 'info', 'debug', ''],
      'must be error, warn, info or debug, whether it comes from the environment or from .env',
    )
    .optional(),
})

/** The process's environment, over the folder's `.env` file if it has one. */
export function loadEnvironment(folder: string): { env: NodeJS.ProcessEnv; envPath?: string } {
  const envPath = join(folder, '.env')
  // A Python virtual environment is often a folder of that name.
  if (!statSync(envPath, { throwIfNoEntry: false })?.isFile()) return { env: { ...process.env } }
  return { env: { ...readEnvFile(envPath), ...process.env }, envPath }
}

function findConfig(): string | undefined {
  const [path, misnamed] = [findUpward('oxfleet.yaml'), findUpward('oxfleet.yml')]
  if (misnamed && (!path || dirname(misnamed).length > dirname(path).length))
    notify(`${misnamed} is not read as the config. Call it oxfleet.yaml, or name it with --config.`)
  return path
}

const pointer = z.strictObject({ use: z.string().min(1) })

/** A config that says only `use: PATH` stands for that one, as in a second repository of one server. */
function followPointer(path: string): string {
  try {
    const { use } = pointer.parse(parseData(readText(path)).data)
    return locateRepository(use, dirname(path))
  } catch {
    return path
  }
}

export function loadPlace(flags: CommonFlags): Place {
  const named = flags.config ? resolve(flags.config) : findConfig()
  const configPath = named && followPointer(named)
  const home = configPath ? dirname(configPath) : process.cwd()
  const { env, envPath } = loadEnvironment(home)
  env.OXFLEET_LOG_LEVEL &&= env.OXFLEET_LOG_LEVEL.toLowerCase()
  parse(variables, env, 'invalid_environment')
  return { configPath, env, envPath, dataDir: flags.data ? resolve(flags.data) : join(home, '.oxfleet') }
}

export function loadSettings(flags: CommonFlags, place = loadPlace(flags)): Settings {
  const { configPath, dataDir, env, envPath } = place
  const home = configPath ? dirname(configPath) : process.cwd()
  const config = configPath
    ? readDataFile(configPath, parseData, ({ data }) => resolveConfig(tidy(configFile, data), env))
    : resolveConfig({}, env)
  const repositories = config.repositories.map(({ url, signingKey, ...entry }) => ({
    ...entry,
    url: locateRepository(url, home),
    ...(signingKey && { signingKey: locateRepository(signingKey, home) }),
  }))
  const keys = repositories.flatMap(({ signingKey }) => signingKey ?? [])
  const pools = config.pools.map((pool) =>
    'kubeconfig' in pool && pool.kubeconfig
      ? { ...pool, kubeconfig: locateRepository(pool.kubeconfig, home) }
      : pool,
  )
  const cloudKeys = [
    ...pools.map((pool) => ('kubeconfig' in pool ? pool.kubeconfig : undefined)),
    ...(env.KUBECONFIG?.split(delimiter) ?? []),
    env.GOOGLE_APPLICATION_CREDENTIALS,
  ]
  const privatePaths = [dataDir, envPath, configPath, ...keys, ...cloudKeys].flatMap((path) => path || [])
  return { config: { ...config, repositories, pools }, configPath, dataDir, env, privatePaths }
}
