import { join, resolve } from 'node:path'
import type { Client } from '../../client/client.ts'
import { hasOpenDispatchBeside } from '../../db/lifecycle/find-due.ts'
import type { Db } from '../../db/store/store.ts'
import { DEFAULT_MODEL } from '../../shared/config/schema.ts'
import { pageOf } from '../../shared/contracts/http.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import { dispatchReceipt } from '../../shared/contracts/receipts.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { announceAndDispatch } from '../commands/run.ts'
import { followOnOwnFleet } from '../commands/see-through.ts'
import type { Welcome } from '../commands/up.ts'
import { type FleetOptions, startFleet } from '../fleet/start-fleet.ts'
import { type Defer, withTeardown } from '../fleet/teardown.ts'
import { makeDataFolder } from '../input/data-folder.ts'
import { readTaskFile } from '../input/requests.ts'
import { resolveConfig } from '../input/resolve-config.ts'
import type { CommonFlags } from '../input/settings.ts'
import { follow, report } from '../output/follow.ts'
import { notify, onInterrupt, print, type Say } from '../output/terminal.ts'
import { makeSample, repositoryIn } from './sample-repository.ts'
import { samplePath } from './script.ts'
import { SCRIPTED_MODEL, startScriptedModel } from './scripted-model.ts'

const CONCURRENCY = 8

export function demo(flags: CommonFlags & { concurrency?: number }): Promise<number> {
  const signal = onInterrupt()
  const { concurrency = CONCURRENCY } = flags
  return withDemoFleet(flags, concurrency, signal, async (client, dataDir) => {
    const say = flags.json ? notify : print
    const { id } = await dispatchSample(client, dataDir, concurrency, say)
    const code = await followOnOwnFleet(client, id, flags.json, signal)
    say(`To read what the harnesses did: oxfleet logs ${id} --data ${JSON.stringify(dataDir)}`)
    return code
  })
}

/** It reads no config and has servers and, by default, a data folder of its own, so it can run beside a real fleet. */
export function withDemoFleet(
  flags: CommonFlags,
  concurrency: number,
  signal: AbortSignal,
  use: (client: Client, dataDir: string) => Promise<number>,
): Promise<number> {
  const outer = resolve(flags.data ?? '.oxfleet')
  const dataDir = flags.data ? outer : join(outer, 'demo')
  const settings = {
    config: resolveConfig({}, {}),
    configPath: undefined,
    dataDir,
    env: { ...process.env, DATABASE_URL: '', REDIS_URL: '', OXFLEET_LOG_LEVEL: '' },
    privatePaths: [outer],
  }
  return withTeardown(async (defer) => {
    makeDataFolder(outer)
    const adapt = await stage(defer, dataDir, concurrency)
    const { client } = await startFleet(defer, settings, {
      flags: { port: 0, ...flags },
      signal,
      adapt,
      inspect: flags.data ? (db) => refuseRealWork(db, dataDir) : undefined,
    })
    signal.throwIfAborted()
    return use(client, dataDir)
  })
}

/** Its workers would go on with that work, without the setup, secrets and profiles of its config. */
async function refuseRealWork(db: Db, dataDir: string): Promise<void> {
  if (!(await hasOpenDispatchBeside(db, repositoryIn(dataDir)))) return
  const message = `${dataDir} holds real work that is not finished. Give the demo another folder, or leave --data out.`
  throw new OxfleetError('data_in_use', message)
}

/** `oxfleet up` with no config and no key works the sample, once for each data folder. */
export const welcome: Welcome = async (defer, { dataDir }) => ({
  adapt: await stage(defer, dataDir, CONCURRENCY),
  async greet({ client }, signal) {
    const { items } = await client.get('/chat/dispatches', pageOf(dispatchReceipt))
    const earlier = items.find(({ repository }) => repository === repositoryIn(dataDir))
    const dispatch = items.length === 0 ? await dispatchSample(client, dataDir, CONCURRENCY, print) : earlier
    if (dispatch && !isFinal(dispatch.state)) {
      await follow(client, dispatch.id, process.stdout, signal)
      if (signal.aborted) return
      await report(client, dispatch.id, false, signal)
    }
    print(
      '\nFor real work, set OPENROUTER_API_KEY or write an oxfleet.yaml, and start again. Ctrl-C stops the server.',
    )
  },
})

/** Starts the scripted model, and gives the config that uses it. */
async function stage(defer: Defer, dataDir: string, concurrency: number): Promise<FleetOptions['adapt']> {
  const model = await startScriptedModel()
  defer(model.stop)
  return ({ budgets }, sandboxProblem) => {
    if (sandboxProblem) {
      notify(
        `The sample runs without a sandbox, which is safe only because it is scripted: ${sandboxProblem}`,
      )
    }
    const file = {
      model: SCRIPTED_MODEL,
      lanes: model.lanes.map((lane) => ({
        ...lane,
        models: { [SCRIPTED_MODEL]: { inputUsdPerMTok: 0, outputUsdPerMTok: 0 } },
      })),
      // Real tasks keep asking for a real model, so they are refused with advice and never reach the script.
      profiles: [{ name: 'scripted' }, { name: 'task', model: DEFAULT_MODEL }],
      budgets: {
        chatConcurrencyMax: Math.max(CONCURRENCY, concurrency),
        computersPerChat: Math.max(budgets.computersPerChat, concurrency),
        fleetConcurrency: Math.max(budgets.fleetConcurrency, concurrency),
      },
      repositories: sandboxProblem ? [{ url: repositoryIn(dataDir), sandbox: 'none' }] : [],
    }
    return resolveConfig(file, {})
  }
}

async function dispatchSample(client: Client, dataDir: string, concurrency: number, say: Say) {
  const repo = await makeSample(dataDir)
  say(
    'The sample: real OpenCode harnesses, real git and real tests, with a scripted model in place of a real one.\n' +
      'Its three lanes each throttle in their own way, so requests move between them.',
  )
  return announceAndDispatch(
    client,
    readTaskFile(samplePath('tasks.yaml'), { repo, concurrency, land: true }),
    say,
  )
}
