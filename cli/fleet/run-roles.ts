import { homedir } from 'node:os'
import { join } from 'node:path'
import { startApi } from '../../api/start-api.ts'
import { sealRepositories } from '../../db/dispatches/create-dispatch.ts'
import { storedAllowance } from '../../db/forges/allowance.ts'
import { configureWatches } from '../../db/forges/watches.ts'
import { change } from '../../db/store/change.ts'
import { openStore } from '../../db/store/store.ts'
import { listForges } from '../../shared/config/repositories.ts'
import { Forges } from '../../shared/forges/forges.ts'
import { committerOf } from '../../shared/git/identity.ts'
import { Mirrors } from '../../shared/git/mirror.ts'
import { keepPacked } from '../../shared/git/repack.ts'
import { UrlVault } from '../../shared/git/url-credentials.ts'
import type { Log } from '../../shared/runtime/log.ts'
import { SHORTEST_SECRET } from '../../shared/text/redact.ts'
import type { WorkerContext } from '../../workers/jobs/context.ts'
import { ROLES } from '../../workers/roles.ts'
import { findOrMakeToken, findToken } from '../input/data-folder.ts'
import type { CommonFlags, Settings } from '../input/settings.ts'
import { checkWebhook, followConfig } from './follow-config.ts'
import type { Defer } from './teardown.ts'

export async function openControlPlane(
  defer: Defer,
  settings: Settings,
  urls: { databaseUrl: string; redisUrl: string },
  log: Log,
): Promise<WorkerContext> {
  const { config, dataDir, env } = settings
  checkWebhook(settings)
  const store = await openStore(urls, log)
  defer(() => store.close())
  const forges = new Forges(config, env, storedAllowance(store.db))
  const vault = new UrlVault(() => findToken(settings))
  const mirrors = new Mirrors(
    join(dataDir, 'mirrors'),
    forges.gitEnv,
    (url) => committerOf(config, url),
    vault,
  )
  const packing = keepPacked(() => mirrors.list(), log)
  defer(() => packing.stop())
  const gatewayUrl = env.OXFLEET_URL || config.publicUrl
  return { store, config, env, log, forges, mirrors, gatewayUrl, secrets: listSecrets(settings) }
}

/** For a server that stays up: it follows its config, and with `hasWatches` keeps the watches that are in that. */
export async function stayCurrent(
  defer: Defer,
  context: WorkerContext,
  settings: Settings,
  { hasWatches = true } = {},
) {
  const { store, config, mirrors, log } = context
  async function apply(): Promise<void> {
    // A secret that has left the config may still be in work that is under way.
    Object.assign(context.secrets, [...new Set([...context.secrets, ...listSecrets(settings)])])
    if (hasWatches)
      await change(store, [], (change) => configureWatches(change, config, (url) => mirrors.vault.seal(url)))
    store.queues.wake([{ queue: 'admission' }])
  }
  await apply()
  const following = followConfig(settings, log, apply)
  defer(() => following.stop())
  return following.notice
}

function listSecrets({ config, dataDir, env }: Settings): string[] {
  const named = [
    ...config.lanes.map(({ apiKeyEnv }) => apiKeyEnv),
    ...listForges(config).flatMap(({ tokenEnv, app }) => [tokenEnv, app?.privateKeyEnv]),
    ...config.repositories.flatMap(({ secrets = {} }) => Object.values(secrets).flat()),
    config.webhook?.urlEnv,
  ]
  const variables = [env, ...config.repositories.map(({ env }) => env)].flatMap((env) => Object.entries(env))
  const values = variables
    .filter(
      ([name]) => named.includes(name) || /TOKEN|SECRET|PASSWORD|KEY|^(DATABASE|REDIS)_URL$/i.test(name),
    )
    .map(([, value = '']) => value.trim())
  return [...new Set([...values, dataDir, homedir()])].filter(({ length }) => length >= SHORTEST_SECRET)
}

export const DEFAULT_PORT = 4141

export async function runApi(
  defer: Defer,
  context: WorkerContext,
  {
    settings,
    flags,
    laneKeys,
    staysUp,
  }: { settings: Settings; flags: CommonFlags; laneKeys: Map<string, string>; staysUp?: boolean | undefined },
): Promise<{ url: string; token: string }> {
  const token = findOrMakeToken(settings)
  await sealRepositories(context.store.db, (url) => context.mirrors.vault.seal(url))
  const { port = DEFAULT_PORT, listen: address = '127.0.0.1' } = flags
  const configNotice = staysUp ? await stayCurrent(defer, context, settings) : () => null
  const api = await startApi({ ...context, configNotice, port, address, operatorToken: token, laneKeys })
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
