import { randomUUID } from 'node:crypto'
import { startFleet } from './project.ts'
import { startStandIn } from './providers/stand-in.ts'
import { OUTPUT_PER_TURN, TOKENS_PER_TURN } from './real-size.ts'
import { until } from './until.ts'

/** A turn takes ten seconds by the stand-in's clock when eight tasks run, so a task that waits long loses its cache. */
const MS_PER_REQUEST = 1250

export const sonnetLane = ({ baseUrl }, more = {}) => ({
  ...{ name: 'anthropic', preset: 'anthropic', baseUrl, apiKeyEnv: 'TEST_PROVIDER_KEY', ...more },
  models: { sonnet: { id: 'claude-sonnet-4-6', contextTokens: 1_000_000, maxOutputTokens: 32_000 } },
})

/** No two are alike, or one would find the other's turns in the cache. */
export const tasksOf = (lengths) =>
  lengths.map((turns, n) => ({ id: `t${n}`, prompt: `Task ${randomUUID()} takes ${turns} turns.` }))

/** Each turn prints what brings the conversation to its size for the next. */
export function takeTurn({ prompt, turn, size }) {
  if (turn >= Number(/takes (\d+) turns/.exec(prompt)[1])) return { text: 'All done.' }
  const words = `# ${'word '.repeat((4 * OUTPUT_PER_TURN - 110) / 5)}`
  const lines = Math.max(1, Math.round((4 * ((turn + 1) * TOKENS_PER_TURN - size - OUTPUT_PER_TURN)) / 100))
  const command = `echo ${turn} > turn; seq -f '%099g' ${turn * 1000} ${turn * 1000 + lines - 1} ${words}`
  return { calls: [['bash', { command, description: 'Take the next step' }]] }
}

/** A fleet whose OpenCode works through `tasksOf` at Anthropic's stand-in. `mishap` may add to each reply. */
export async function startRealSizeFleet() {
  const provider = await startStandIn('anthropic')
  // A compaction would set a task's count of turns back, and it would never end.
  const profiles = [{ name: 'task', contextTokens: 400_000 }]
  const fleet = await startFleet({
    config: { model: 'sonnet', lanes: [sonnetLane(provider)], profiles, budgets: { dailyCostUsd: 10_000 } },
  })
  let requests = 0
  provider.now = () => requests * MS_PER_REQUEST

  /** Runs a dispatch until it ends or needs more money, and gives what the provider billed meanwhile. */
  async function spend(request, mishap = () => ({})) {
    const [{ api }, before, startedAt] = [fleet, provider.billUsd, Date.now()]
    provider.script = (asked) => {
      provider.requests.length = 0
      return { ...takeTurn(asked), ...mishap(++requests) }
    }
    const { id } = await api.dispatch({ concurrency: 8, ...request })
    const isOver = ({ state, blockedBy }) =>
      state === 'completed' || state === 'failed' || blockedBy?.resource === 'dispatch_cost'
    const children = await until(async () => api.children(id).then((all) => all.every(isOver) && all), {
      timeoutMs: 900_000,
    })
    const finished = children.filter(({ state }) => state === 'completed').length
    const seconds = (Date.now() - startedAt) / 1000
    return {
      id,
      children,
      finished,
      seconds,
      billUsd: provider.billUsd - before,
      dispatch: await api.receipt(id),
    }
  }
  return { fleet, provider, spend, close: () => fleet.close().then(provider.stop) }
}
