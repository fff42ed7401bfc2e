import type { Client } from '../../client/client.ts'
import { quotaView, requestView, settingsView } from '../../shared/contracts/fleet.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import { dispatchReceipt } from '../../shared/contracts/receipts.ts'
import { formatUsd } from '../../shared/units/money.ts'
import { cancelAndWait, startForOneRun, waitForOthers } from '../commands/see-through.ts'
import { withDemoFleet } from '../demo/demo.ts'
import { makeSample } from '../demo/sample-repository.ts'
import { findServer } from '../fleet/connect.ts'
import { withTeardown } from '../fleet/teardown.ts'
import { locateRepository } from '../input/find-repository.ts'
import { type CommonFlags, loadSettings } from '../input/settings.ts'
import { follow } from '../output/follow.ts'
import { EXIT, notify, onInterrupt, show, table } from '../output/terminal.ts'
import { type Binding, findBinding, measureStep, type Step } from './findings.ts'
import { checkBudgets, DEFAULT_STEPS, listBudgets, listRampTasks, watchRamp } from './ramp.ts'

const COST_CEILING_USD = 1
const STEP_SECONDS = 300

interface Flags extends CommonFlags {
  steps?: number[]
  stepSeconds?: number
  costCeiling?: number
  repo?: string
  profile?: string
  demo?: boolean
}

/** `oxfleet prove`. With no server running, it starts one for the ramp. */
export async function prove(flags: Flags): Promise<number> {
  const signal = onInterrupt()
  const { steps = DEFAULT_STEPS } = flags
  const ramp = async (client: Client, dataDir: string) => {
    const repository = flags.repo ? locateRepository(flags.repo, '.') : await makeSample(dataDir)
    return runRamp(client, { ...flags, steps, repository }, signal)
  }
  if (flags.demo) return withDemoFleet(flags, Math.max(...steps), signal, ramp)
  const settings = loadSettings(flags)
  const running = await findServer(settings)
  if (running) return ramp(running, settings.dataDir)
  return withTeardown(async (defer) => {
    const client = await startForOneRun(defer, settings, flags, signal)
    const code = await ramp(client, settings.dataDir)
    await waitForOthers(client, signal)
    return code
  })
}

async function runRamp(
  client: Client,
  flags: Flags & { steps: number[]; repository: string },
  signal: AbortSignal,
) {
  const { steps, repository, profile = 'task', stepSeconds = STEP_SECONDS } = flags
  const concurrency = Math.max(...steps)
  const [settings, quota] = await Promise.all([
    client.get('/fleet/settings', settingsView),
    client.list('/fleet/quota', quotaView),
  ])
  const limitOf = (name: string) =>
    quota.reduce((sum, { resource, limit }) => sum + (resource === name ? limit : 0), 0)
  const budgets = listBudgets(settings, limitOf('fleet_concurrency'))
  checkBudgets(budgets, concurrency)
  const slots = { resource: 'host_slots', key: "the hosts' slots", limit: limitOf('host_slots') }

  const costCeilingUsd = flags.costCeiling ?? Math.min(COST_CEILING_USD, settings.costCeilingUsd)
  const request = {
    ...{ repository, concurrency, costCeilingUsd, validate: [] },
    profile: flags.demo ? 'scripted' : profile,
    tasks: listRampTasks(steps),
  }
  signal.throwIfAborted()
  const { id } = await client.send('POST', '/chat/dispatches', request, dispatchReceipt)
  notify(
    `Dispatch ${id} ramps through ${steps.join(', ')} harnesses, for at most ${formatUsd(costCeilingUsd)}.\n`,
  )
  const overdue = new AbortController()
  const watch = watchRamp(client, id, stepSeconds, () => overdue.abort())
  await follow(client, id, process.stderr, AbortSignal.any([signal, overdue.signal])).finally(watch.stop)
  if (overdue.signal.aborted)
    notify(`A step took over ${stepSeconds} s, so the ramp ends. --step-seconds allows more.`)
  // A ramp that is stuck, or that nobody watches, would only surprise its owner later.
  const isCut = !isFinal((await client.dispatch(id)).state)
  if (isCut) await cancelAndWait(client, id)

  const children = await client.children(id)
  const requests = await client.list(`/fleet/requests?dispatchId=${id}`, requestView)
  const measured = steps.map((size) => measureStep(size, children, requests))
  const failed = measured.find(({ isSustained }) => !isSustained)
  const sustained = steps.findLast((size) => !failed || size < failed.harnesses) ?? 0
  const telling = failed ?? measured.at(-1)
  const limits = settings.hasCloud ? budgets : [...budgets, slots]
  const binding = telling ? findBinding(telling, children, watch.samples, limits) : null
  show(flags, { dispatchId: id, steps: measured, sustained, binding }, describe(measured, sustained, binding))
  if (!failed) return EXIT.completed
  return isCut && !signal.aborted ? EXIT.needsUser : EXIT.incomplete
}

function describe(steps: readonly Step[], sustained: number, binding: Binding | null): string {
  const header = ['STEP', 'COMPLETED', 'CONCURRENT', 'TOKENS/S', '429s', 'DUPLICATED', 'COST', 'SUSTAINED']
  const rows = steps.map((step) => [
    step.harnesses,
    step.completed,
    step.concurrent,
    step.tokensPerSecond ?? '-',
    `${step.throttled} of ${step.requests}`,
    step.duplicated,
    formatUsd(step.costUsd),
    step.isSustained ? 'yes' : 'no',
  ])
  const text = `\n${table([header, ...rows])}\n\nHighest sustained concurrency: ${sustained}.`
  if (!binding) return text
  const verdict = binding.isReached ? `What binds: ${binding.resource}` : 'Nothing was seen to bind'
  return `${text}\n${verdict}. ${binding.message}`
}
