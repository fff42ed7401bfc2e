import { afterAll, describe, expect, it, onTestFinished } from 'vitest'
import { ledgerOf, startScenes } from '../support/lanes.ts'
import { startFleet } from '../support/project.ts'
import { bash, laneFor, startProvider, turns, write } from '../support/provider.ts'
import { until } from '../support/until.ts'
import { WIRES } from '../support/wires.ts'

const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==',
  'base64',
)
const FREE = { inputUsdPerMTok: 0, outputUsdPerMTok: 0 }
const scenes = await startScenes({
  ...Object.fromEntries(WIRES.map((wire) => [wire, [{ wires: [wire], prices: { images: true } }]])),
  spread: WIRES.map((wire) => ({ wires: [wire] })),
  thrifty: [{ wires: ['messages'], prices: { inputUsdPerMTok: 1000 } }, { prices: FREE }],
  fussy: [{ wires: ['responses'] }, {}],
  blind: [{ prices: { images: true } }, {}],
})
const profiles = [
  ...scenes.config.profiles,
  ...WIRES.map((wire) => ({ name: `${wire}-short`, model: wire, contextTokens: 20_000 })),
]
const fleet = await startFleet({
  config: { ...scenes.config, profiles, model: 'chat', budgets: { chatConcurrencyMax: 6 } },
  files: { 'shot.png': PIXEL },
})
const { api, repo } = fleet
afterAll(() => fleet.close().then(scenes.stop))

const run = (profile, more) => api.run({ tasks: [{ prompt: 'Work.', profile }], ...more })
/** Gives one reply for each request, whatever became of the last. */
const inOrder =
  (...replies) =>
  () =>
    replies.shift() ?? { text: 'All done.' }
const look = { calls: [['read', { filePath: 'shot.png' }]] }

describe.each(WIRES)('OpenCode in the %s format', (wire) => {
  const [provider] = scenes.providers[wire]
  const play = (script) => Object.assign(provider, { script, requests: [], faults: [] })

  it('is asked to go on after a reply that was cut off, filtered, refused or empty', async () => {
    play(
      inOrder(
        { text: 'First I will', end: 'length' },
        { text: '' },
        bash('echo one >> log'),
        { text: 'Now the', end: 'filtered' },
        { end: 'refused' },
        bash('echo two >> log'),
      ),
    )
    const { child } = await run(wire)
    expect([child.state, child.result?.summary, provider.faults]).toEqual(['completed', 'All done.', []])
    expect(repo.read(child, 'log')).toBe('one\ntwo')
    expect(provider.requests[1].users.at(-1)).toContain('cut off at the output limit')
  })

  it('fails with a code of its own when no reply is ever finished, and publishes nothing', async () => {
    play(({ turn }) => (turn === 1 ? write('half', 'Half') : { text: 'And the other', end: 'length' }))
    const { child } = await run(wire)
    expect(child).toMatchObject({
      state: 'failed',
      error: { code: 'reply_unfinished' },
      usage: { requests: 4 },
    })
    expect(child.error.message).toContain('maxOutputTokens')
    expect(child.result?.branch ?? null).toBeNull()
  })

  it('runs a tool once when its stream breaks after the first words, and is sent a picture', async () => {
    const step = { text: 'Let me see.', ...bash('echo ran >> log') }
    play(inOrder({ ...step, before: 'break' }, { ...step, before: 'error' }, step, look))
    const { child } = await run(wire)
    expect([child.error, provider.faults]).toEqual([null, []])
    expect([repo.read(child, 'log'), provider.requests.at(-1).pictures]).toEqual(['ran', 1])
  })

  it("compacts at its profile's contextTokens, and when a provider says that it is too large", async () => {
    const usage = { [wire === 'chat' ? 'prompt_tokens' : 'input_tokens']: 21_000 }
    const next = inOrder(
      bash('echo one >> log'),
      { ...bash('echo two >> log'), usage },
      bash('echo three >> log'),
      {
        status: 400,
        message: 'prompt is too long: 300000 tokens > 200000 maximum',
      },
    )
    play(({ tools }) => (tools.length === 0 ? { text: 'A summary.' } : next()))
    const { child } = await run(`${wire}-short`, { validate: ['test -f log'] })
    expect([child.error, provider.faults]).toEqual([null, []])
    expect(provider.requests.map(({ tools }) => (tools.length === 0 ? 'summary' : 'step')).join(' ')).toBe(
      'step step summary step step summary step',
    )
    expect(provider.requests.at(-1).prompt).toMatch(/This is your task.*Work\..*must pass.*test -f log/s)
  })

  it('stops when it does nothing but answer and compact', async () => {
    play(() => ({ text: 'Done.', usage: { [wire === 'chat' ? 'prompt_tokens' : 'input_tokens']: 21_000 } }))
    const { child } = await run(`${wire}-short`)
    expect(child).toMatchObject({ error: { code: 'harness_looping' }, usage: { requests: 8 } })
  })
})

it('takes a finish reason that it does not know for what it means', async () => {
  const [provider] = scenes.providers.chat
  const saying = (finish_reason) => {
    const event = JSON.stringify({ choices: [{ index: 0, delta: { content: 'So.' }, finish_reason }] })
    return { events: [`data: ${event}\n\n`] }
  }
  provider.script = inOrder(saying('MALFORMED_FUNCTION_CALL'), bash('date > now'), saying('eos'))
  const { child } = await run('chat')
  expect([child.result.summary, child.usage.requests]).toEqual(['So.', 3])
  provider.script = () => saying('tool_calls')
  expect((await run('chat')).child).toMatchObject({
    error: { code: 'reply_unfinished' },
    usage: { requests: 3 },
  })
})

describe('a model in several formats', () => {
  const wiresOf = async ({ id }) => (await ledgerOf(api, { childId: id })).map(({ wire }) => wire)

  it('has its children spread over them, and each keeps to one', async () => {
    let started = 0
    for (const provider of scenes.providers.spread) {
      provider.script = async (request) => {
        started += Number(request.turn === 1)
        await until(() => started === 6)
        return turns(bash('date > now'))(request)
      }
    }
    const tasks = Array.from({ length: 6 }, (_, n) => ({ prompt: `Task ${n}`, profile: 'spread' }))
    const { children } = await api.run({ tasks, concurrency: 6, costCeilingUsd: 5 })
    expect((await Promise.all(children.map(wiresOf))).sort()).toEqual(
      WIRES.flatMap((wire) => Array(2).fill([wire, wire])),
    )
  })

  it("goes on in a cheaper lane's format when the ceiling has no room for its own", async () => {
    scenes.providers.thrifty[1].script = turns(bash('date > now'))
    const { child } = await run('thrifty', { costCeilingUsd: 1 })
    expect([child.state, await wiresOf(child)]).toEqual(['completed', ['chat', 'chat']])
  })

  it('goes on in another format when its lanes do not support its requests, and fails once none does', async () => {
    const [first, second] = scenes.providers.fussy
    first.script = () => ({ status: 400, message: "Unknown parameter: 'store'." })
    second.script = turns(bash('date > now'))
    expect(await wiresOf((await run('fussy')).child)).toEqual(['responses', 'chat', 'chat'])
    second.script = first.script
    const { child } = await run('fussy')
    expect([child.error.message, await wiresOf(child)]).toEqual([
      expect.stringContaining('store'),
      ['responses', 'chat'],
    ])
  })

  it('takes a conversation with a picture to a model that cannot see', async () => {
    const [seeing, blind] = scenes.providers.blind
    seeing.script = turns(look, { status: 402, message: 'No credits left' })
    blind.script = turns(look, bash('date > now'))
    expect((await run('blind')).child.state).toBe('completed')
    expect(blind.requests[0]).toMatchObject({
      pictures: 0,
      users: ['Work.', 'cannot see'].map((text) => expect.stringContaining(text)),
    })
  })
})

it.each(['messages', 'responses'])(
  'answers /chat in the %s format, and says when a reply is cut off',
  async (wire) => {
    const provider = await startProvider(
      inOrder({ text: 'An ox pulls.', reasoning: 'Hm.' }, { text: 'A yoke', end: 'length' }),
    )
    const { api, close } = await startFleet({ config: { lanes: [{ ...laneFor(provider), wires: [wire] }] } })
    onTestFinished(() => close().then(provider.stop))
    const { id } = await api.post('/chat/conversations')
    async function say(content) {
      const { replyId } = await api.post(`/chat/conversations/${id}/messages`, { content })
      const find = ({ messages }) =>
        messages.find((each) => each.id === replyId && each.state !== 'streaming')
      return until(() => api.get(`/chat/conversations/${id}`).then(find))
    }
    expect(await say('What pulls?')).toMatchObject({ state: 'completed', content: 'An ox pulls.' })
    expect(await say('With what?')).toMatchObject({
      state: 'failed',
      content: 'A yoke',
      error: { code: 'reply_unfinished', message: 'The reply was cut off at its output limit.' },
    })
    expect([provider.requests.map((request) => request.wire), provider.faults]).toEqual([[wire, wire], []])
  },
)
