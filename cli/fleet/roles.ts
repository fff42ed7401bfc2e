import { join } from 'node:path'
import { startApi } from '../../api/start-api.ts'
import { openStore } from '../../db/store.ts'
import type { Config } from '../../shared/config/schema.ts'
import { OxfleetError } from '../../shared/errors.ts'
import { Mirrors } from '../../shared/git/mirror.ts'
import type { Log } from '../../shared/log.ts'
import { ROLES } from '../../workers/roles.ts'
import type { WorkerContext } from '../../workers/worker-context.ts'
import { findOrMakeToken } from '../data-folder.ts'
import type { CommonFlags, Settings } from '../settings.ts'
import type { Defer } from './teardown.ts'

export const DEFAULT_PORT = 4141

export async function openControlPlane(
  defer: Defer,
  { config, dataDir }: Settings,
  urls: { databaseUrl: string; redisUrl: string },
  log: Log,
): Promise<WorkerContext> {
  const store = await openStore(urls, log)
  defer(() => store.close())
  return { store, config, log, mirrors: new Mirrors(join(dataDir, 'mirrors')) }
}

export function readLaneKeys(config: Config, env: NodeJS.ProcessEnv): Map<string, string> {
  const keys = new Map<string, string>()
  for (const { name, apiKeyEnv } of config.lanes) {
    if (!apiKeyEnv) continue
    const key = env[apiKeyEnv]?.trim()
    if (!key)
      throw new OxfleetError(
        'key_missing',
        `The lane "${name}" takes its key from ${apiKeyEnv}, which is not set.`,
      )
    if (/[^ -~]/.test(key))
      throw new OxfleetError('key_missing', `${apiKeyEnv} has a character that no key has.`)
    keys.set(name, key)
  }
  return keys
}

export async function runApi(
  defer: Defer,
  context: WorkerContext,
  options: { settings: Settings; flags: CommonFlags; laneKeys: Map<string, string> },
): Promise<{ url: string; token: string }> {
  const { settings, flags, laneKeys } = options
  const token = findOrMakeToken(settings)
  const address = flags.listen ?? '127.0.0.1'
  const api = await startApi({
    ...context,
    port: flags.port ?? DEFAULT_PORT,
    address,
    operatorToken: token,
    laneKeys,
  })
  defer(() => api.stop())
  return { url: api.url, token }
}

/** With no `names`, every role. */
export function runWorkers(defer: Defer, context: WorkerContext, names: readonly string[] = []): string[] {
  const chosen = Object.entries(ROLES).filter(([name]) => names.length === 0 || names.includes(name))
  const running = chosen.flatMap(([role, start]) => start({ ...context, log: context.log.child({ role }) }))
  defer(() => Promise.all(running.map((part) => part.stop())))
  return chosen.map(([name]) => name)
}
