import { randomUUID } from 'node:crypto'
import { pause } from '../../shared/runtime/timing.ts'
import { isFinal, sh } from '../support/api.ts'
import { harnessOf, SPEAKERS } from '../support/harnesses.ts'
import { MODEL } from '../support/provider.ts'
import { until } from '../support/until.ts'

export const STEPS = 5
const OPEN_DISPATCHES = 3
/** Dispatches take these in turn. Their number is odd, so each is landed every other time. */
const HARNESSES = ['opencode', 'command', 'codex', 'claude', 'command']

/** Every step leaves one line in the task's file and prints it, with the generation that did it. */
const step = (name, n) => `echo "step ${n} generation $OXFLEET_GENERATION" | tee -a ${name}`

function commandTask(name, dependsOn) {
  const body = `{\\"model\\":\\"${MODEL}\\",\\"messages\\":[{\\"role\\":\\"user\\",\\"content\\":\\"Your file is ${name} in generation $OXFLEET_GENERATION\\"}]}`
  const ask = `curl -sf --noproxy '*' -o /dev/null -H "authorization: Bearer $OPENAI_API_KEY" -d "${body}" $OPENAI_BASE_URL/chat/completions`
  return sh(
    name,
    `touch ${name}; while n=$(($(wc -l < ${name}) + 1)); [ $n -le ${STEPS} ]; do ${ask} || exit 1; ${step(name, '$n')}; done`,
    { dependsOn },
  )
}

/** Keeps a few dispatches open, and resumes each one that is cancelled, so that every task must end as a branch. Half of them land too. */
export function startWorkload(cluster, kit, random) {
  // With main checked out, its queue would only stage the work.
  cluster.repo.git('switch', '--quiet', '--create', 'aside')
  const chains = []
  const requests = []
  /** Asks either API until one answers. Every request here can be repeated. */
  const ask = (call) => until(() => call(random.pick(cluster.clients)), { everyMs: 200 })

  async function script(request) {
    const { users, results } = request
    const [, name, generation] = /Your file is (\S+)(?: in generation (\d+))?/.exec(users.join('\n'))
    const done = results.filter((text) => /^step \d+ generation \d+$/m.test(text)).length
    requests.push({
      name,
      generation: Number(generation),
      done,
      cutShort: results.length - done,
      at: Date.now(),
    })
    await pause(random.between(200, 1200))
    if (generation || done >= STEPS) return { text: 'Done.' }
    return SPEAKERS[harnessOf(request)].bash(step(name, done + 1))
  }
  cluster.provider.script = kit.script = script

  async function begin() {
    const names = ['a', 'b', 'c', 'd'].map((letter) => `task-${chains.length}${letter}`)
    const harness = HARNESSES[chains.length % HARNESSES.length]
    const tasks = names.map((name, n) => {
      const dependsOn = n === 3 ? names.slice(0, 2) : []
      if (harness === 'command') return commandTask(name, dependsOn)
      return { id: name, title: name, prompt: `Your file is ${name}`, profile: harness, dependsOn }
    })
    const key = randomUUID()
    const land = chains.length % 2 === 1
    const { id } = await ask((api) => api.dispatch({ tasks, land, baseRef: 'main', validate: ['true'] }, key))
    return { names, harness, land, ids: [id], isOver: false }
  }

  async function advance(chain) {
    const id = chain.ids.at(-1)
    const receipt = await ask((api) => api.receipt(id))
    if (!isFinal(receipt)) return
    const children = await ask((api) => api.children(id))
    const wasCancelled = children.some(({ state }) => state === 'cancelled')
    if (wasCancelled) {
      chain.ids.push((await ask((api) => api.post(`/chat/dispatches/${id}/resume`, {}, `resume ${id}`))).id)
    } else chain.isOver = true
  }

  let isWindingDown = false
  const open = () => chains.filter(({ isOver }) => !isOver)
  const running = (async () => {
    while (!isWindingDown || open().length > 0) {
      if (!isWindingDown && open().length < OPEN_DISPATCHES) chains.push(await begin())
      for (const chain of open()) await advance(chain)
      await pause(250)
    }
  })()
  running.catch(() => {})

  return {
    chains,
    requests,
    ask,
    openIds: () => open().map(({ ids }) => ids.at(-1)),
    /** Gives the work that is open a bounded time to end. What has not is then counted as lost. */
    async finish() {
      isWindingDown = true
      await until(() => open().length === 0, { timeoutMs: 150_000 }).catch(() => {})
      for (const chain of open()) chain.isOver = true
      await running
      await until(async () => (await ask((api) => api.get('/fleet/landings'))).items.length === 0, {
        timeoutMs: 150_000,
      }).catch(() => {})
    },
  }
}
