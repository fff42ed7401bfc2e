import Anthropic from '@anthropic-ai/sdk'
import OpenAI from 'openai'
import { describe, expect, it, onTestFinished } from 'vitest'
import { startProvider } from '../support/provider.ts'
import { PROVIDER_KEY, startStandIn } from '../support/providers/stand-in.ts'

const SONNET = ['anthropic', 'messages', 'claude-sonnet-4-6']
const HAIKU = ['anthropic', 'messages', 'claude-haiku-4-5']
const SONNET_CHAT = ['anthropic', 'chat', 'claude-sonnet-4-6']
const GPT = ['openai', 'responses', 'gpt-5.4']
const GPT_CHAT = ['openai', 'chat', 'gpt-5.4']
const SOL = ['openai', 'responses', 'gpt-6-sol']
const GEMINI = ['gemini', 'chat', 'gemini-3.1-pro-preview']
const GROQ = ['groq', 'chat', 'openai/gpt-oss-120b']
const ROUTED_SONNET = ['openrouter', 'chat', 'anthropic/claude-sonnet-4.6']
const ROUTED_GEMINI = ['openrouter', 'chat', 'google/gemini-3.1-pro-preview']
const ROUTED_QWEN = ['openrouter', 'chat', 'qwen/qwen3-coder-plus']
const COMPATIBLE = ['chat', 'messages', 'responses'].map((wire) => [
  'compatible',
  wire,
  'provider/test-model',
])

const tokens = (count, letter = 'x') => letter.repeat(count * 4)
const user = (content) => ({ role: 'user', content })
const said = (content) => ({ messages: [user(content)] })
const MARK = { type: 'ephemeral' }
const marked = (text, cache_control = MARK) => ({ type: 'text', text, cache_control })
const PICTURE = { type: 'image_url', image_url: { url: `data:image/png;base64,${tokens(50_000)}` } }
const HEADERS = { authorization: `Bearer ${PROVIDER_KEY}`, 'anthropic-version': '2023-06-01' }
const SCHEMA = { type: 'object' }

/** For each wire: how its official client asks, and how a reply goes back with the result of its call. */
const WIRES = {
  chat: {
    base: said('Hi'),
    tools: [{ type: 'function', function: { name: 'bash', parameters: SCHEMA } }],
    whole: ({ openai }, body) => openai.chat.completions.create(body),
    stream: ({ openai }, body) =>
      openai.chat.completions
        .stream({ stream_options: { include_usage: true }, ...body })
        .finalChatCompletion(),
    followUp: ({
      choices: [
        {
          message: { refusal: _, parsed: __, ...message },
        },
      ],
    }) => ({
      messages: [
        user('Hi'),
        message,
        { role: 'tool', tool_call_id: message.tool_calls[0].id, content: 'ok' },
      ],
    }),
  },
  messages: {
    base: { ...said('Hi'), max_tokens: 2000 },
    tools: [{ name: 'bash', input_schema: SCHEMA }],
    whole: ({ anthropic }, body) => anthropic.messages.create(body),
    stream: ({ anthropic }, body) => anthropic.messages.stream(body).finalMessage(),
    followUp: ({ content }) => ({
      messages: [
        user('Hi'),
        { role: 'assistant', content },
        user([{ type: 'tool_result', tool_use_id: content.at(-1).id, content: 'ok' }]),
      ],
    }),
  },
  responses: {
    base: { input: 'Hi', store: false },
    tools: [{ type: 'function', name: 'bash', parameters: SCHEMA }],
    whole: ({ openai }, body) => openai.responses.create(body),
    stream: ({ openai }, body) => openai.responses.stream(body).finalResponse(),
    followUp: ({ output }) => ({
      input: [
        user('Hi'),
        ...output,
        { type: 'function_call_output', call_id: output.at(-1).call_id, output: 'ok' },
      ],
    }),
  },
}

async function open([kind, wire, model], reply = { text: tokens(10) }) {
  const standIn = await startStandIn(kind, () => reply)
  onTestFinished(standIn.stop)
  const options = { apiKey: PROVIDER_KEY, maxRetries: 0, timeout: 60_000, logLevel: 'off' }
  const clients = {
    openai: new OpenAI({ ...options, baseURL: standIn.baseUrl }),
    anthropic: new Anthropic({ ...options, baseURL: new URL(standIn.baseUrl).origin }),
  }
  const ask = (body = {}, how = 'whole') => WIRES[wire][how](clients, { model, ...WIRES[wire].base, ...body })
  const post = (body, headers = HEADERS) =>
    fetch(`${standIn.baseUrl}/${wire === 'chat' ? 'chat/completions' : wire}`, {
      method: 'POST',
      headers,
      body: JSON.stringify({ model, ...WIRES[wire].base, ...body }),
    })
  async function chunks() {
    const text = await (await post({ stream: true })).text()
    return [...text.matchAll(/^data: (\{.*)$/gm)].map(([, json]) => JSON.parse(json))
  }
  return { standIn, ask, post, chunks, ...clients }
}

const STEP = { reasoning: 'Let me look.', text: 'One moment.', calls: [['bash', { command: 'ls' }]] }
const THINKING = { thinking: { type: 'enabled', budget_tokens: 1024 } }
const ENCRYPTED = { include: ['reasoning.encrypted_content'], reasoning: { summary: 'auto' } }

describe.each(['whole', 'stream'])('a %s reply', (how) => {
  it.each([
    [GPT, ENCRYPTED, 1],
    [GPT, { store: true }, 0],
    [GPT_CHAT, {}, 0],
    [SONNET, THINKING, 1],
    [HAIKU, {}, 0],
    [SONNET_CHAT, { unheard_of: 1 }, 0],
    [GEMINI, {}, 1],
    [GROQ, { reasoning_effort: 'low' }, 0],
    [ROUTED_SONNET, { reasoning: { effort: 'high' } }, 1],
    [ROUTED_GEMINI, {}, 1],
    [ROUTED_QWEN, {}, 0],
    ...COMPATIBLE.map((lane) => [lane, {}, lane[1] === 'messages' ? 1 : 0]),
  ])('of %j can be sent back with the result of its call', async (lane, settings, seals) => {
    const [{ standIn, ask }, { tools, followUp }] = [await open(lane, STEP), WIRES[lane[1]]]
    const reply = await ask({ tools, ...settings }, how)
    expect(JSON.stringify(reply)).toMatch(/One moment\..*bash.*command.*ls/)
    await ask({ tools, ...settings, ...followUp(reply) }, how)
    expect(standIn.requests[1]).toMatchObject({
      wire: lane[1],
      users: ['Hi'],
      results: ['ok'],
      turn: 2,
      tools: ['bash'],
      seals: Array(seals).fill(expect.any(String)),
    })
  })

  const choice = (fields) => ({ choices: [fields] })
  const incomplete = (reason) => ({ status: 'incomplete', incomplete_details: { reason } })
  const LONG = { text: tokens(100) }
  it.each([
    [
      GPT_CHAT,
      LONG,
      { max_completion_tokens: 20 },
      choice({ finish_reason: 'length', message: { content: tokens(20) } }),
    ],
    [GPT_CHAT, { end: 'filtered' }, {}, choice({ finish_reason: 'content_filter' })],
    [GPT_CHAT, { end: 'refused', text: 'No.' }, {}, choice({ message: { refusal: 'No.' } })],
    [GPT_CHAT, {}, {}, choice({ finish_reason: 'stop', message: { content: null } })],
    [GEMINI, STEP, {}, choice({ finish_reason: 'stop' })],
    [GEMINI, { ...LONG, thinkingTokens: 900 }, {}, { usage: { completion_tokens: 100, total_tokens: 1001 } }],
    [SONNET, LONG, { max_tokens: 20 }, { stop_reason: 'max_tokens', usage: { output_tokens: 20 } }],
    [SONNET, { end: 'refused' }, {}, { stop_reason: 'refusal' }],
    [SONNET, {}, {}, { stop_reason: 'end_turn', content: [] }],
    [
      GPT,
      { ...LONG, thinkingTokens: 900 },
      { max_output_tokens: 16 },
      { ...incomplete('max_output_tokens'), output: [{ type: 'reasoning' }] },
    ],
    [GPT, { end: 'filtered' }, {}, incomplete('content_filter')],
    [
      GPT,
      { end: 'refused', text: 'No.' },
      {},
      { output: [{ content: [{ type: 'refusal', refusal: 'No.' }] }] },
    ],
  ])('of %j ends in its own way (%#)', async (lane, reply, body, expected) => {
    expect(await (await open(lane, reply)).ask(body, how)).toMatchObject(expected)
  })
})

describe('refusals', () => {
  const { tools } = WIRES.chat
  const assistant = (fields) => ({ role: 'assistant', ...fields })
  const after = (...messages) => ({ messages: [user('Hi'), ...messages] })
  const call = (fields) =>
    assistant({ tool_calls: [{ id: 'a', function: { name: 'bash', arguments: '{}' }, ...fields }] })
  const result = { role: 'tool', tool_call_id: 'a', content: 'ok' }
  const signed = (thought_signature) => call({ extra_content: { google: { thought_signature } } })
  const blocks = (...content) => after(assistant({ content }), user('Go on'))

  it.each([
    [GPT_CHAT, { tools, reasoning_effort: 'medium' }, 400, 'Function tools with reasoning_effort'],
    [GPT_CHAT, { tools, model: 'gpt-6-sol' }, 400, 'Function tools with reasoning_effort'],
    [GPT_CHAT, { model: 'gpt-5.3-codex' }, 404, 'v1/responses'],
    [GPT_CHAT, { max_tokens: 100 }, 400, 'max_completion_tokens'],
    [GPT_CHAT, { cache_control: MARK }, 400, 'Unknown parameter'],
    [GPT_CHAT, after(call()), 400, 'must be followed by tool messages'],
    [GPT, { max_output_tokens: 15 }, 400, '>= 16'],
    [GPT, { input: [{ type: 'item_reference', id: 'msg_1' }] }, 404, 'not persisted'],
    [GPT, { input: [{ type: 'reasoning', id: 'rs_1', summary: [] }] }, 404, 'not persisted'],
    [GPT, { input: [{ type: 'reasoning', encrypted_content: 'foreign' }] }, 400, 'could not be verified'],
    [GPT, { input: [{ type: 'function_call', call_id: 'a', arguments: '{}' }] }, 400, 'No tool output'],
    [GPT, { input: [{ type: 'function_call_output', call_id: 'a', output: '' }] }, 400, 'No tool call'],
    [SONNET, { max_tokens: undefined }, 400, 'Field required'],
    [HAIKU, { max_tokens: 64_001 }, 400, '64001 > 64000'],
    [HAIKU, said(tokens(200_001)), 400, 'prompt is too long'],
    [SONNET, { reasoning_effort: 'low' }, 400, 'Extra inputs'],
    [SONNET, said(''), 400, 'non-empty content'],
    [SONNET, blocks({ type: 'text', text: '' }), 400, 'must be non-empty'],
    [SONNET, blocks({ type: 'tool_use', id: 'bash:0' }), 400, 'should match pattern'],
    [SONNET, blocks({ type: 'tool_use', id: 'a' }), 400, 'without `tool_result`'],
    [SONNET, said([{ type: 'tool_result', tool_use_id: 'a' }]), 400, 'unexpected `tool_use_id`'],
    [SONNET, blocks({ type: 'thinking', thinking: 'Hm', signature: 'foreign' }), 400, 'Invalid `signature`'],
    [SONNET, { thinking: { type: 'enabled', budget_tokens: 1023 } }, 400, '1024'],
    [SONNET, { ...THINKING, max_tokens: 1024 }, 400, 'must be greater'],
    [SONNET, { system: Array(4).fill(marked('a')), cache_control: MARK }, 400, 'Found 5'],
    [SONNET, { system: [marked('a')], cache_control: { ...MARK, ttl: '1h' } }, 400, 'must not come after'],
    [GEMINI, { store: false }, 400, 'Unknown name "store"'],
    [GEMINI, after(call(), result), 400, 'missing a thought_signature'],
    [GEMINI, after(signed('foreign'), result), 400, 'Corrupted'],
    [
      GROQ,
      after(assistant({ content: 'a', reasoning_content: 'b' })),
      400,
      "'reasoning_content' is unsupported",
    ],
    [GROQ, after({ ...user('a'), cache_control: MARK }), 400, "'cache_control' is unsupported"],
    [GROQ, { prompt_cache_key: 'a' }, 400, "'prompt_cache_key' is unsupported"],
    [GROQ, { reasoning_effort: 'none' }, 400, 'must be one of'],
    [GROQ, said([PICTURE]), 400, 'must be a string'],
    [GROQ, said(tokens(131_073)), 400, 'reduce the length'],
    [
      ROUTED_GEMINI,
      after(signed('skip_thought_signature_validator'), result),
      400,
      'missing a thought_signature',
    ],
    [ROUTED_QWEN, { model: 'stealth/ox-alpha' }, 404, 'No endpoints'],
    [COMPATIBLE[0], after(result), 400, 'answers no call'],
    [COMPATIBLE[1], said(''), 400, 'An empty user message'],
  ])('%j refuses, and bills nothing (%#)', async (lane, body, status, cause) => {
    const { standIn, ask } = await open(lane)
    await expect(ask(body)).rejects.toMatchObject({ status })
    expect(standIn).toMatchObject({ faults: [expect.stringContaining(cause)], requests: [], billUsd: 0 })
  })

  it.each([
    [GPT_CHAT, { tools, model: 'gpt-6-sol', reasoning_effort: 'none' }],
    [GEMINI, after(signed('skip_thought_signature_validator'), result)],
    [GEMINI, after(call(), result, user('A new turn'))],
  ])('%j accepts the way round (%#)', async (lane, body) => {
    await expect((await open(lane)).ask(body)).resolves.toBeDefined()
  })

  it.each([
    [GPT, {}, 401, { error: { code: 'invalid_api_key' } }],
    [SONNET, { 'x-api-key': 'wrong' }, 401, { error: { type: 'authentication_error' } }],
    [
      SONNET,
      { 'x-api-key': PROVIDER_KEY },
      400,
      { error: { message: 'anthropic-version: header is required' } },
    ],
    [GEMINI, {}, 400, [{ error: { status: 'INVALID_ARGUMENT' } }]],
  ])('%j wants its own headers (%#)', async (lane, headers, status, json) => {
    const reply = await (await open(lane)).post({}, headers)
    expect([reply.status, await reply.json()]).toMatchObject([status, json])
  })

  it("hides an upstream's cause in OpenRouter's metadata", async () => {
    await expect((await open(ROUTED_GEMINI)).ask(after(call(), result))).rejects.toMatchObject({
      error: {
        message: 'Provider returned error',
        metadata: { raw: expect.stringContaining('thought_signature') },
      },
    })
  })
})

describe('the cache and the bill', () => {
  const text = tokens(5000)
  const [input, plain, inParts] = [{ input: text }, said(text), said([marked(text)])]
  const onRequest = { ...plain, cache_control: MARK }
  const twice = (counts) => [counts, counts]
  const NEVER = twice([5000, 0, 0])
  const AUTOMATIC = [
    [5000, 0, 0],
    [8, 4992, 0],
  ]
  const MARKED = [
    [0, 0, 5000],
    [0, 5000, 0],
  ]

  // Two requests with 10 tokens of output each: their [input, cached, written], and the bill in millionths.
  it.each([
    [GPT, input, 4, AUTOMATIC, 5008 * 2.5 + 4992 * 0.25 + 300],
    [GPT, input, 11, NEVER, 25_300],
    [GPT, { input: tokens(1023) }, 0, twice([1023, 0, 0]), 2046 * 2.5 + 300],
    [GPT, { input: tokens(300_000) }, 11, twice([300_000, 0, 0]), 3_000_450],
    [
      SOL,
      input,
      29,
      [
        [8, 0, 4992],
        [8, 4992, 0],
      ],
      32 + 4992 * 2.7 + 200,
    ],
    [SONNET, plain, 0, NEVER, 30_300],
    [SONNET, inParts, 4, MARKED, 18_750 + 1500 + 300],
    [SONNET, onRequest, 6, twice([0, 0, 5000]), 37_800],
    [SONNET, said([marked(text, { ...MARK, ttl: '1h' })]), 59, MARKED, 30_000 + 1500 + 300],
    [HAIKU, said([marked(tokens(4095))]), 0, twice([4095, 0, 0]), 8290],
    [SONNET_CHAT, inParts, 0, NEVER, 30_300],
    [GEMINI, plain, 0, AUTOMATIC, 5008 * 2 + 4992 * 0.2 + 240],
    [GEMINI, said([PICTURE]), 0, twice([1500, 0, 0]), 6240],
    [GROQ, plain, 119, AUTOMATIC, 5008 * 0.15 + 4992 * 0.075 + 12],
    [ROUTED_SONNET, onRequest, 0, MARKED, 20_550],
    [ROUTED_SONNET, { messages: [{ ...user(text), cache_control: MARK }] }, 0, NEVER, 30_300],
    [ROUTED_QWEN, inParts, 0, MARKED, 4062.5 + 650 + 65],
    [ROUTED_QWEN, onRequest, 0, NEVER, 6565],
  ])('of %j are as worked out by hand (%#)', async (lane, body, minutesApart, counts, millionths) => {
    const { standIn, ask } = await open(lane)
    for (const minutes of [0, minutesApart]) {
      standIn.now = () => minutes * 60_000
      await ask(body)
    }
    expect(standIn.requests.map(({ billed }) => [billed.input, billed.cached, billed.written])).toEqual(
      counts,
    )
    expect(standIn.billUsd * 1e6).toBeCloseTo(millionths, 6)
  })

  it("renews Claude's cache on use, and loses it 20 blocks on or behind other tools", async () => {
    const { standIn, ask } = await open(SONNET)
    const grown = (count, letter) =>
      said([text, ...Array(count).fill(letter)].map((text) => ({ type: 'text', text })))
    const bodies = [
      plain,
      grown(19, 'a'),
      grown(1, 'b'),
      grown(20, 'c'),
      { ...plain, tools: WIRES.messages.tools },
    ]
    const read = []
    for (const [n, body] of bodies.entries()) {
      standIn.now = () => Math.min(n, 2) * 4 * 60_000
      read.push((await ask({ ...body, cache_control: MARK }, 'stream')).usage.cache_read_input_tokens)
    }
    expect(read).toEqual([0, 5000, 5000, 0, 0])
  })

  it.each([
    [false, 0.45, 0.45],
    [true, 0.0225, 0.4725],
  ])('of OpenRouter with isByok %s follow the counts that a script gives', async (isByok, cost, billUsd) => {
    const usage = { prompt_tokens: 100_000, completion_tokens: 10_000 }
    const { standIn, chunks } = await open(ROUTED_SONNET, { text: 'Hi', usage })
    standIn.isByok = isByok
    expect((await chunks()).at(-1).usage).toMatchObject({
      cost: expect.closeTo(cost, 9),
      is_byok: isByok,
      cost_details: { upstream_inference_cost: 0.45 },
    })
    expect(standIn.billUsd).toBeCloseTo(billUsd, 9)
  })

  it('are flat for the provider that most tests use', async () => {
    const provider = await startProvider(() => ({ text: 'Hi', usage: { completion_tokens: 900 } }))
    onTestFinished(provider.stop)
    const client = new OpenAI({ apiKey: PROVIDER_KEY, baseURL: provider.baseUrl })
    const { usage } = await client.responses.create({ model: 'provider/test-model', input: text })
    expect([usage.total_tokens, provider.billedTokens, provider.requests[0].billed]).toEqual([
      1000,
      1000,
      { prompt_tokens: 100, completion_tokens: 900 },
    ])
  })
})

describe('streams', () => {
  it.each([
    [GPT_CHAT, 'error', { error: { type: 'server_error' } }],
    [GPT, 'error', { type: 'response.failed' }],
    [GPT, 'break', { type: 'response.output_item.done' }],
    [SONNET, 'error', { error: { type: 'overloaded_error' } }],
    [SONNET, 'break', { type: 'content_block_stop' }],
    [GROQ, 'error', { x_groq: { error: expect.any(String) } }],
    [GROQ, undefined, { x_groq: { usage: { total_tokens: 2 } } }],
    [ROUTED_SONNET, 'error', { choices: [{ finish_reason: 'error' }], usage: { cost: 0 } }],
  ])('of %j end as theirs do after %s', async (lane, before, last) => {
    const { standIn, chunks } = await open(lane, { text: 'Half', before })
    expect((await chunks()).at(-1)).toMatchObject(last)
    expect(standIn.billUsd === 0).toBe(lane === ROUTED_SONNET)
  })

  it("put Gemini's parallel calls under one index, and sign the first", async () => {
    const { chunks } = await open(GEMINI, { calls: [...STEP.calls, ...STEP.calls] })
    const calls = (await chunks()).flatMap(({ choices }) => choices[0].delta.tool_calls ?? [])
    expect(calls.map((call) => [call.index, 'extra_content' in call])).toEqual([
      [0, true],
      [0, false],
    ])
  })
})

describe('lists of models', () => {
  it.each([
    [GPT, [{ id: 'gpt-5.4' }, { id: 'gpt-5.3-codex' }, { id: 'gpt-6-sol' }]],
    [GEMINI, [{ id: 'models/gemini-3.1-pro-preview' }]],
    [GROQ, [{ context_window: 131_072 }]],
    [
      ROUTED_SONNET,
      [
        { pricing: { prompt: '0.000003', input_cache_read: '0.0000003', input_cache_write: '0.00000375' } },
        { pricing: { overrides: [{ min_prompt_tokens: 200_000, completion: '0.000018' }] } },
        { architecture: { input_modalities: ['text'] } },
        { id: 'openai/gpt-oss-120b' },
      ],
    ],
  ])('of %j are in its own shape', async (lane, models) => {
    expect((await (await open(lane)).openai.models.list()).data).toMatchObject(models)
  })

  it("come in Anthropic's pages", async () => {
    const ids = []
    for await (const { id } of (await open(SONNET)).anthropic.models.list({ limit: 1 })) ids.push(id)
    expect(ids).toEqual(['claude-sonnet-4-6', 'claude-haiku-4-5-20251001'])
  })
})
