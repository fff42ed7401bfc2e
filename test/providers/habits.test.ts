import { afterAll, describe, expect, it } from 'vitest'
import { ledgerOf } from '../support/lanes.ts'
import { startFleet } from '../support/project.ts'
import { laneFor, MODEL } from '../support/provider.ts'
import { startStandIn } from '../support/providers/stand-in.ts'
import { SPEAKERS } from '../support/wires.ts'

const LANES = {
  router: ['openrouter', 'anthropic/claude-sonnet-4.6'],
  gemini: ['gemini', 'gemini-3.1-pro-preview'],
  gpt: ['openai', 'gpt-6-sol'],
  claude: ['anthropic', 'claude-sonnet-4-6'],
  groq: ['groq', 'openai/gpt-oss-120b'],
}
const at = { local: await startStandIn('compatible') }
const local = laneFor(at.local, { contextTokens: 32_768 }, 'local')
const lanes = [{ ...local, preset: 'ollama', models: { local: local.models[MODEL] } }]
for (const [name, [preset, id]] of Object.entries(LANES)) {
  at[name] = await startStandIn(preset)
  lanes.push({
    name,
    preset,
    baseUrl: at[name].baseUrl,
    apiKeyEnv: 'TEST_PROVIDER_KEY',
    models: { [name]: { id } },
  })
}
const fleet = await startFleet({ config: { model: 'claude', lanes } })
const { api } = fleet
afterAll(() => Promise.all([fleet.close(), ...Object.values(at).map(({ stop }) => stop())]))

const textOf = (tokens, letter = 'a') => `${letter} `.repeat(tokens * 2)
const user = (content) => ({ role: 'user', content })

/** Sends one request, and gives the response, the ledger's rows for it, and what the provider billed. */
async function send(wire, model, script, turns, more, headers) {
  const standIn = Object.assign(at[model], { script, billUsd: 0, faults: [] })
  const earlier = (await ledgerOf(api, { lane: model })).length
  const response = await api.request(
    'POST',
    SPEAKERS[wire].path,
    { ...SPEAKERS[wire].body(model, turns), ...more },
    headers,
  )
  const rows = (await ledgerOf(api, { lane: model })).slice(earlier)
  const costUsd = rows.reduce((sum, row) => sum + row.costUsd, 0)
  return {
    ...response,
    rows,
    costUsd,
    billUsd: standIn.billUsd,
    sent: standIn.requests.at(-1),
    faults: standIn.faults,
  }
}

describe('the ledger matches the bill', () => {
  const says = () => ({ text: 'Yes.', thinkingTokens: 400 })
  const marked = (ttl) => [
    user([{ type: 'text', text: textOf(5000, ttl), cache_control: { type: 'ephemeral', ttl } }]),
  ]

  it.each([
    ['for thinking that shows only in the total', 'chat', 'gemini', [], { reasoningTokens: 400 }],
    ['for a prompt in the long-context tier', 'chat', 'gemini', [user(textOf(210_000))], {}],
    [
      'for writes to the cache that nobody asked for',
      'responses',
      'gpt',
      [user(textOf(5000))],
      { cacheWriteTokens: expect.any(Number) },
    ],
    ['for such writes in the long-context tier', 'responses', 'gpt', [user(textOf(280_000, 'b'))], {}],
    ['for a write that lasts minutes', 'messages', 'claude', marked('5m'), {}],
    ['for a write that lasts an hour', 'messages', 'claude', marked('1h'), {}],
  ])('%s', async (_, wire, model, turns, row) => {
    for (const stream of [true, false]) {
      const { rows, costUsd, billUsd } = await send(wire, model, says, turns, { stream })
      expect(rows).toMatchObject([{ outcome: 'succeeded', estimated: false, ...row }])
      expect(costUsd).toBeCloseTo(billUsd, 8)
    }
  })

  it.each([true, false])(
    "behind OpenRouter, where the provider's key is the user's own: %s",
    async (isByok) => {
      at.router.isByok = isByok
      const { costUsd, billUsd } = await send('chat', 'router', says, [user(textOf(50_000))], {
        stream: true,
      })
      expect([costUsd > 0.15, costUsd]).toEqual([true, expect.closeTo(billUsd, 8)])
    },
  )

  it('for a reply that OpenRouter ends with an error, and does not bill', async () => {
    const { rows } = await send('chat', 'router', () => ({ text: 'Half', before: 'error' }), [], {
      stream: true,
    })
    expect(rows).toMatchObject([{ outcome: 'broken', costUsd: 0, estimated: false }])
  })
})

it('charges a stream that Anthropic ends with an error at little more than its bill, and never under it', async () => {
  const script = () => ({ text: 'Half of it', before: 'error' })
  const { rows, costUsd, billUsd } = await send('messages', 'claude', script, [user(textOf(5000))], {
    stream: true,
  })
  expect([rows.map(({ estimated }) => estimated), costUsd >= billUsd, costUsd < 1.1 * billUsd]).toEqual([
    [true],
    true,
    true,
  ])
})

describe('a caller that speaks chat', () => {
  const [call, result] = SPEAKERS.chat.step('call_1', 'a.txt')
  const fromElsewhere = [
    {
      ...call,
      reasoning_content: 'Hm.',
      cache_control: { type: 'ephemeral' },
      reasoning_details: [{ type: 'reasoning.text', text: 'Hm.' }],
    },
    result,
  ]
  const tools = [{ type: 'function', function: { name: 'ls', parameters: { type: 'object' } } }]

  it.each(Object.keys(LANES))("is served on %s with another provider's turns", async (model) => {
    const { status, faults } = await send('chat', model, () => ({ text: 'Yes.' }), fromElsewhere, {
      tools,
      top_k: 64,
    })
    expect([status, faults]).toEqual([200, []])
  })

  it('gets both of the calls that Gemini sends under one index', async () => {
    at.gemini.script = () => ({
      calls: [
        ['ls', { path: 'a' }],
        ['ls', { path: 'b' }],
      ],
    })
    expect((await SPEAKERS.chat.ask(api.url, fleet.env.OXFLEET_TOKEN, 'gemini', true)).calls).toEqual([
      'ls',
      'ls',
    ])
  })

  it('is told what the provider behind OpenRouter said', async () => {
    const { status, body } = await send('chat', 'router', undefined, [call])
    expect([status, body.error.message]).toEqual([
      400,
      expect.stringMatching(/returned error: messages: `tool_use` ids/),
    ])
  })

  it('is told when a local server has cut its prompt', async () => {
    const script = () => ({ text: 'Yes.', usage: { prompt_tokens: 4096 } })
    expect((await send('chat', 'local', script, [user(textOf(5000))])).status).toBe(200)
    const { body } = await send('chat', 'local', script, [user(textOf(20_000))])
    expect(body.error.message).toMatch(/read only 4,096 of the prompt's 20,0\d\d or so tokens/)
  })
})

it.each([
  [
    'messages',
    'claude',
    [
      {
        role: 'assistant',
        content: [
          { type: 'thinking', thinking: 'Hm.', signature: 'foreign' },
          { type: 'text', text: 'So.' },
        ],
      },
    ],
  ],
  [
    'responses',
    'gpt',
    [
      { type: 'reasoning', id: 'rs_1', summary: [], encrypted_content: 'foreign' },
      { role: 'assistant', content: 'So.' },
    ],
  ],
  [
    'chat',
    'router',
    [
      {
        role: 'assistant',
        content: 'So.',
        reasoning_details: [{ type: 'reasoning.text', text: 'Hm.', signature: 'foreign' }],
      },
    ],
  ],
])('goes on in %s without the reasoning that a lane refuses as not its own', async (wire, model, turns) => {
  const { status, sent, rows } = await send(wire, model, () => ({ text: 'Yes.' }), [...turns, user('And?')])
  expect([status, sent.seals, sent.turn]).toEqual([200, [], 2])
  expect(rows).toMatchObject([{ outcome: 'refused', costUsd: 0 }, { outcome: 'succeeded' }])
})

it("passes on Anthropic's beta header, and keeps a budget for thinking under a lowered limit", async () => {
  const more = {
    max_tokens: 128_000,
    thinking: { type: 'enabled', budget_tokens: 100_000 },
    context_management: {},
  }
  const { sent, faults } = await send('messages', 'claude', () => ({ text: 'Yes.' }), [], more, {
    'anthropic-beta': 'new-2026',
  })
  expect([faults, sent.body.max_tokens, sent.body.thinking.budget_tokens]).toEqual([[], 32_000, 16_000])
  expect(sent.headers).not.toHaveProperty('authorization')
})
