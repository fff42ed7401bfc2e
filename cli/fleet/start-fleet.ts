import { hostname } from 'node:os'
import { join } from 'node:path'
import { pino } from 'pino'
import { Client } from '../../client/client.ts'
import { listLiveMachines, retireMachine } from '../../db/cloud/machines.ts'
import { hasOutsideDuties } from '../../db/lifecycle/find-due.ts'
import { change } from '../../db/store/change.ts'
import type { Db, Store } from '../../db/store/store.ts'
import { startHost } from '../../host/start-host.ts'
import type { Config } from '../../shared/config/schema.ts'
import type { Failure } from '../../shared/contracts/receipts.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { warnOf } from '../../shared/runtime/log.ts'
import { pause } from '../../shared/runtime/timing.ts'
import { count } from '../../shared/text/text.ts'
import { startErrands } from '../../workers/forge/start-forge.ts'
import { advertiseServer, makeDataFolder } from '../input/data-folder.ts'
import type { CommonFlags, Settings } from '../input/settings.ts'
import { notify } from '../output/terminal.ts'
import { lockDataFolder } from '../services/locks.ts'
import { startServices } from '../services/start-services.ts'
import { warnOfInertSettings } from './any-role.ts'
import { readLaneKeys } from './lane-keys.ts'
import { openLogFile } from './log-file.ts'
import { prepareHost } from './prepare-host.ts'
import { openControlPlane, runApi, runWorkers } from './run-roles.ts'
import type { Defer } from './teardown.ts'

export interface FleetOptions {
  flags: CommonFlags
  signal: AbortSignal
  /** Has the last word on the config, once it is known whether this machine has a sandbox. */
  adapt?: (config: Config, sandboxProblem: string | null) => Config
  /** It is no fleet for one run, so it follows its config and keeps the watches in it. */
  staysUp?: boolean
  /** May refuse what is stored, before any worker has seen it. */
  inspect?: (db: Db) => Promise<void>
}

export interface Fleet {
  client: Client
  token: string
  config: Config
  sandboxProblem: string | null
}

/** The API, every worker role and a host for each local pool, in this process, with Postgres and Redis beside it. */
export async function startFleet(
  defer: Defer,
  given: Settings,
  { flags, signal, adapt, inspect, staysUp }: FleetOptions,
): Promise<Fleet> {
  const laneKeys = readLaneKeys(given.config, given.env)
  warnOfInertSettings(given.config)
  await takeDataFolder(defer, given)
  const pools = given.config.pools.filter(({ kind }) => kind === 'local')
  const preparing = pools.map(async ({ name, capabilities }) => ({
    pool: name,
    capabilities,
    ...(await prepareHost(defer, given, name)),
  }))
  const starting = runServices(defer, given)
  // Nothing may still be starting when a failure begins the teardown.
  await Promise.allSettled([starting, ...preparing])
  const [{ urls, log }, hosts] = [await starting, await Promise.all(preparing)]

  const sandboxProblem = hosts[0]?.sandboxes.problem ?? null
  const settings = { ...given, config: adapt?.(given.config, sandboxProblem) ?? given.config }
  const context = await openControlPlane(defer, settings, urls, log)
  if (!settings.configPath) await refuseOutsideDuties(context.store.db, settings)
  await inspect?.(context.store.db)
  const { url, token } = await runApi(defer, context, { settings, flags, laneKeys, staysUp })
  runWorkers(defer, { ...context, gatewayUrl: url }, ['provisioning', 'monitoring', 'forge'])
  defer(() => deleteMachines(context.store).catch(warnOf(log, 'the machines could not be deleted')))
  for (const host of hosts) {
    const running = await startHost({ ...host, urls: [url], token, name: hostname(), log, signal })
    defer(() => running.stop())
  }
  // Before the local hosts have joined, it would send their share of the work to the cloud.
  runWorkers(defer, context, ['admission'])
  defer(await advertiseServer(settings.dataDir, url))
  return { client: new Client(url, token), token, config: settings.config, sandboxProblem }
}

/** Only the API, on a private port, for a command that looks at what is stored while no server runs. */
export async function startViewer(defer: Defer, settings: Settings, runsErrands = false): Promise<Client> {
  await takeDataFolder(defer, settings)
  const { urls, log } = await runServices(defer, settings)
  const context = await openControlPlane(defer, settings, urls, log)
  const { url, token } = await runApi(defer, context, { settings, flags: { port: 0 }, laneKeys: new Map() })
  if (runsErrands) for (const part of startErrands(context)) defer(() => part.stop())
  return new Client(url, token)
}

/** Workers that know of no forge or pool would fail the publications and delete the machines. */
async function refuseOutsideDuties(db: Db, { dataDir }: Settings): Promise<void> {
  if (!(await hasOutsideDuties(db))) return
  const message = `${dataDir} has claims, pull requests or machines to look after, and no config was read. Start it with its own config.`
  throw new OxfleetError('config_missing', message)
}

async function takeDataFolder(defer: Defer, { dataDir }: Settings): Promise<void> {
  makeDataFolder(dataDir)
  const lock = await lockDataFolder(dataDir)
  defer(() => lock.release())
}

async function runServices(defer: Defer, { dataDir, env }: Settings) {
  for (const name of ['DATABASE_URL', 'REDIS_URL']) {
    if (env[name] && !process.env[name]) notify(`Using the ${name} of .env.`)
  }
  const services = await startServices({ dataDir, env, notify })
  defer(() => services.stop())
  const file = openLogFile(defer, join(dataDir, 'oxfleet.log'))
  return { urls: services, log: pino({ level: env.OXFLEET_LOG_LEVEL || 'info' }, file) }
}

const PATIENCE_MS = 4 * 60_000
const CAUSE: Failure = { code: 'server_stopped', message: 'The server was stopped.' }

/**
 * Machines would run until their paid time is over, and a VM would leave its disk, so the last provisioning worker takes them along. Their work
 * is saved first. Admission must have stopped.
 */
async function deleteMachines(store: Store): Promise<void> {
  const live = () => listLiveMachines(store.db)
  const ids = (await live()).map(({ id }) => id)
  if (ids.length === 0) return
  if ((await store.queues.countWorkers('machines')) > 1) {
    notify(`Another provisioning worker looks after the ${count(ids.length, 'machine')}.`)
    return
  }
  notify(
    `Deleting ${count(ids.length, 'machine')}… If this is interrupted, they stop within five minutes, and the next start deletes them.`,
  )
  await change(store, [], async (change) => {
    for (const id of ids) await retireMachine(change, id, CAUSE)
  })
  const until = Date.now() + PATIENCE_MS
  let left = ids.length
  while (left > 0 && Date.now() < until) {
    await pause(500)
    left = (await live()).filter(({ id }) => ids.includes(id)).length
  }
  if (left > 0)
    notify(
      `${count(left, 'machine')} may be left. They stop within five minutes, and the next start deletes them.`,
    )
}
