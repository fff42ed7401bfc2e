import { randomBytes } from 'node:crypto'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { worstCaseOf } from '../../api/gateway/price.ts'
import type { Client } from '../../client/client.ts'
import type { Model } from '../../shared/config/models.ts'
import { PLAIN_PROFILE } from '../../shared/config/profiles.ts'
import { type Route, routesOn } from '../../shared/config/routes.ts'
import { type Config, configFile } from '../../shared/config/schema.ts'
import { requestView } from '../../shared/contracts/fleet.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import { type ChildReceipt, dispatchReceipt } from '../../shared/contracts/receipts.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { formatCachedShare } from '../../shared/lifecycle/summarize.ts'
import { pause } from '../../shared/runtime/timing.ts'
import { clip, count, oneLine } from '../../shared/text/text.ts'
import { formatCost, formatUsd, toUsd } from '../../shared/units/money.ts'
import { commitFolder } from '../demo/sample-repository.ts'
import { withTeardown } from '../fleet/teardown.ts'
import type { Settings } from '../input/settings.ts'
import { notify, onInterrupt } from '../output/terminal.ts'
import { examine, type Finding } from './finding.ts'
import { makeScratchFolder, startScratchFleet } from './scratch-fleet.ts'

const OUTPUT_TOKENS = 2048
/** The prompt and tools come to about 22 KB. Each byte is held as a token, and a quarter of that is spent. */
const CEILING = { inputTokens: 32_000, outputTokens: 1.5 * OUTPUT_TOKENS, mark: 'minutes' } as const
/** Some models cache no prompt under 4,096 tokens. */
const PADDING = 'This line only makes the prompt long enough for a provider to cache it.\n'.repeat(170)
const MOST_USD = 0.5
const PATIENCE_SECONDS = 300

const PROMPT =
  'Read the file start.txt. It names a second file. Read that one too, and then answer with the word that is in it. Change nothing.'

/** The least ceiling under which a model's trial can finish, in whole cents. */
export const trialCeilingUsd = (model: Model): number =>
  Math.ceil(toUsd(worstCaseOf(model, CEILING)) * 100) / 100

/** Has real OpenCode make two tool calls, one after the other, on each model of each lane. */
export function tryModels(settings: Settings, mostUsd = MOST_USD): Promise<Finding[]> {
  const routes = settings.config.lanes.flatMap(routesOn)
  const ceilings = routes.map(({ model }) => trialCeilingUsd(model)).filter((usd) => usd <= mostUsd)
  const total = ceilings.reduce((sum, usd) => sum + usd, 0)
  if (ceilings.length > 0)
    notify(`Trying ${count(ceilings.length, 'model')} through OpenCode, for at most ${formatUsd(total)}.`)
  return withTeardown(async (defer) => {
    const signal = onInterrupt()
    const sample = await makeRiddle(await makeScratchFolder(defer))
    const client = await startScratchFleet(defer, settings, configureTrials(settings.config, routes), signal)
    return Promise.all(
      routes.map((route) =>
        examine(`Model ${route.name} on ${route.lane.name}`, () =>
          tryRoute(client, route, sample, mostUsd, signal),
        ),
      ),
    )
  })
}

/** The word cannot be known without the first call's result. */
async function makeRiddle(repository: string) {
  const [file, word] = [`note-${randomBytes(3).toString('hex')}.txt`, `ox${randomBytes(3).toString('hex')}`]
  await writeFile(join(repository, 'start.txt'), `The second file is ${file}\n`)
  await writeFile(join(repository, file), `The word is ${word}\n`)
  await writeFile(join(repository, 'AGENTS.md'), PADDING)
  await commitFolder(repository, 'Hide a word')
  return { repository, word }
}

/** Each model gets a profile that never retries, and nothing stands in for it. */
function configureTrials(config: Config, routes: readonly Route[]) {
  const defaults = configFile.parse({})
  const local = config.pools.filter(({ kind }) => kind === 'local')
  const shorten = ({ name, model }: Route) => [
    name,
    { ...model, maxOutputTokens: Math.min(model.maxOutputTokens, OUTPUT_TOKENS) },
  ]
  return {
    pools: local.length > 0 ? local : defaults.pools,
    lanes: config.lanes.map((lane) => ({ ...lane, models: Object.fromEntries(routesOn(lane).map(shorten)) })),
    profiles: [
      ...config.profiles,
      ...routes.map(({ key, name }) => ({
        ...PLAIN_PROFILE,
        name: key,
        model: name,
        readOnly: true,
        delegates: false,
      })),
    ],
    fallbackModels: [],
    budgets: defaults.budgets,
    recovery: { ...defaults.recovery, laneWaitSeconds: 20 },
  }
}

async function tryRoute(
  client: Client,
  { key, lane, model }: Route,
  { repository, word }: { repository: string; word: string },
  mostUsd: number,
  signal: AbortSignal,
): Promise<string> {
  const costCeilingUsd = trialCeilingUsd(model)
  if (costCeilingUsd > mostUsd) {
    const message = `It was not tried, since at its prices that could cost ${formatUsd(costCeilingUsd)}. To allow it, add --cost-ceiling ${costCeilingUsd}.`
    throw new OxfleetError('cost_ceiling', message)
  }
  const tasks = [{ id: 'trial', prompt: PROMPT, profile: key, lanes: [lane.name] }]
  const request = { repository, costCeilingUsd, tasks }
  const { id } = await client.send('POST', '/chat/dispatches', request, dispatchReceipt)
  const child = await awaitOutcome(client, id, signal)
  if (child && !isFinal(child.state))
    await client.send('POST', `/chat/dispatches/${id}/cancel`, {}, dispatchReceipt)

  const { usage } = await client.dispatch(id)
  const requests = await client.list(`/fleet/requests?dispatchId=${id}`, requestView)
  const cache = usage.cachedShare
    ? `${formatCachedShare(usage)} of input read from cache`
    : 'nothing read from a cache'
  const figures = `${count(usage.requests, 'request')} in the ${requests[0]?.wire ?? model.wires[0]} format, ${cache}, ${formatCost(usage)}.`
  const answer = child?.result?.summary
  if (child?.state === 'completed' && answer?.includes(word)) return `It made both tool calls: ${figures}`
  const cause =
    child?.error?.message ??
    child?.blockedBy?.message ??
    (answer
      ? `It did not find the word with its tools, and answered: ${clip(oneLine(answer), 200)}`
      : 'It did not finish.')
  throw new OxfleetError('trial_failed', `${cause}\n${figures}`)
}

/** Waiting for a lane or for money would not change the finding. */
async function awaitOutcome(
  client: Client,
  id: string,
  signal: AbortSignal,
): Promise<ChildReceipt | undefined> {
  const giveUp = AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_SECONDS * 1000)])
  for (;;) {
    const [child] = await client.children(id)
    const isStuck = child?.blockedBy && child.blockedBy.code !== 'capacity_deferred'
    if (!child || isFinal(child.state) || isStuck || giveUp.aborted) return child
    await pause(250, giveUp)
  }
}
