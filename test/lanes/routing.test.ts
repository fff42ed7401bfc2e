import OpenAI from 'openai'
import { afterAll, describe, expect, it } from 'vitest'
import { sh, TOKEN } from '../support/api.ts'
import { askModel } from '../support/ask-model.ts'
import { startCluster } from '../support/cluster.ts'
import { laneNamed, ledgerOf, startScenes } from '../support/lanes.ts'
import { rateLimit } from '../support/limiters.ts'
import { bash } from '../support/provider.ts'
import { gate, never, until } from '../support/until.ts'

const scenes = await startScenes({
  client: [{}],
  limited: [{}, {}],
  moving: [{}, {}, {}],
  sticky: [{}, {}],
  strict: [{}, {}],
  main: [{}, { serves: 'stand-in', prices: { id: 'provider/other-model' } }],
  narrow: [{ limits: { concurrency: 1 } }],
  odd: [{}, { silenceSeconds: 0.5 }, {}, {}],
  capped: [{ limits: { requestsPerDay: 3 } }],
  overflowing: [{}],
})
const { providers } = scenes
const cluster = await startCluster({
  apis: 2,
  config: { ...scenes.config, model: 'main', fallbackModels: ['stand-in'] },
})
const { api, clients } = cluster
afterAll(() => cluster.close().then(scenes.stop))

const messages = [{ role: 'user', content: 'Hi' }]
const complete = (model, body = {}, client = api) =>
  client.request('POST', '/v1/chat/completions', { model, messages, ...body })
const times = (n, make) => Promise.all(Array.from({ length: n }, (_, index) => make(index)))

it('serves the official client, streaming or not, with its own errors', async () => {
  const openai = new OpenAI({ baseURL: `${api.url}/v1`, apiKey: TOKEN, maxRetries: 0 })
  providers.client[0].script = () => ({ text: 'Two words', ...bash('ls') })
  const whole = await openai.chat.completions.create({ model: 'client', messages })
  const streamed = await openai.chat.completions
    .stream({ model: 'client', messages, stream_options: { include_usage: true } })
    .finalChatCompletion()
  for (const { choices, usage } of [whole, streamed]) {
    expect(choices[0].message).toMatchObject({
      content: 'Two words',
      tool_calls: [{ function: { name: 'bash' } }],
    })
    expect(usage.completion_tokens).toBe(10)
  }
  expect((await openai.models.list()).data.map(({ id }) => id)).toContain('client')
  await expect(openai.chat.completions.create({ model: 'none', messages })).rejects.toThrow(
    OpenAI.NotFoundError,
  )
  providers.client[0].script = () => ({ text: 'Half', before: 'break' })
  await expect(openai.chat.completions.stream({ model: 'client', messages }).done()).rejects.toThrow(
    /broke off/,
  )
})

describe('overflow', () => {
  it('keeps 429s from callers on two API instances, and learns each limit', async () => {
    providers.limited[0].limit = rateLimit({ shape: 'bucket', limit: 10, windowMs: 1000, reset: 'duration' })
    providers.limited[1].limit = rateLimit({ shape: 'fixed', limit: 4, windowMs: 2000 })
    const replies = await times(50, (n) => complete('limited', { stream: n % 3 === 0 }, clients[n % 2]))
    expect(replies.map(({ status }) => status)).toEqual(Array(50).fill(200))
    for (const [n, source] of ['headers', 'throttling'].entries()) {
      const { requests, throttled } = providers.limited[n]
      const lane = await laneNamed(clients[n], `limited-${n}`)
      expect(lane.budgets[0].source).toBe(source)
      expect(lane.usage).toMatchObject({
        requests: requests.length + throttled,
        raw: { outputTokens: 10 * requests.length },
      })
    }
  })

  it('moves on while nothing has reached the caller, and records each try and why it moved', async () => {
    providers.moving[0].script = () => ({
      status: 429,
      body: { error: { type: 'insufficient_quota', message: 'Empty' } },
    })
    providers.moving[1].script = () => ({ ...bash('rm -r src'), before: 'break' })
    const { body, headers } = await complete('moving', { stream: true })
    expect(headers.get('x-oxfleet-lane')).toBe('moving-2')
    expect(body).toMatch(/Hello.*\[DONE\]/s)
    expect(body).not.toContain('rm -r')
    expect(
      (await ledgerOf(api, {})).filter(({ requestedModel }) => requestedModel === 'moving'),
    ).toMatchObject([
      { lane: 'moving-0', outcome: 'refused', fault: 'out_of_credit', costUsd: 0, movedFrom: null },
      {
        lane: 'moving-1',
        outcome: 'broken',
        estimated: true,
        movedFrom: 'moving-0',
        movedBecause: 'out_of_credit',
      },
      {
        lane: 'moving-2',
        outcome: 'succeeded',
        estimated: false,
        movedFrom: 'moving-1',
        movedBecause: 'broken',
      },
    ])
    expect(await laneNamed(clients[1], 'moving-0')).toMatchObject({
      state: 'out',
      problems: [{ fault: 'out_of_credit' }],
    })
  })

  it('charges nothing for a web page, and the whole hold for a time-out or a silence', async () => {
    const [page, silent, late] = providers.odd
    page.script = () => ({ status: 200, headers: { 'content-type': 'text/html' } })
    silent.script = () => ({ before: never })
    late.script = () => ({ status: 504, message: 'Timed out' })
    expect((await complete('odd', { stream: true })).headers.get('x-oxfleet-lane')).toBe('odd-3')
    const rows = (await ledgerOf(api, {})).filter(({ lane }) => /odd-[012]/.test(lane))
    const charges = new Set(rows.map(({ lane, estimated, costUsd }) => `${lane} ${estimated} ${costUsd > 0}`))
    expect([...charges]).toEqual(['odd-0 false false', 'odd-1 true true', 'odd-2 true true'])
  })

  it("moves a command's broken stream unseen, and then keeps it on the lane that has its prompt cached", async () => {
    providers.sticky[0].script = () => ({ text: 'Half a', before: 'break' })
    const script = `(${askModel('one')}; sleep 1; ${askModel('two')}) > replies`
    const { child } = await api.run({ tasks: [sh('ask', script, { profile: 'sticky-sh' })] })
    expect(cluster.repo.read(child, 'replies')).toBe('Hello there.\nHello there.')
    expect(providers.sticky.map(({ requests }) => requests.map(({ prompt }) => prompt))).toEqual([
      ['one'],
      ['one', 'two'],
    ])
    const { raw, productive, unproductive } = child.usage
    expect(productive.inputTokens + unproductive.brokenStreams.inputTokens).toBe(raw.inputTokens)
    expect(productive.inputTokens).toBe(200)
  })

  it("does not move a request that is the caller's fault, and refuses one that is too large everywhere", async () => {
    providers.strict[0].script = () => ({ status: 400, message: 'temperature is too high' })
    expect(await complete('strict')).toMatchObject({
      status: 400,
      body: { error: { message: expect.stringContaining('temperature') } },
    })
    expect(providers.strict[1].requests).toEqual([])
    for (const provider of providers.strict) {
      provider.script = () => ({ status: 429, message: 'Request too large' })
    }
    expect(await complete('strict')).toMatchObject({
      status: 400,
      body: { error: { code: 'context_length_exceeded' } },
    })
    expect((await laneNamed(api, 'strict-0')).state).toBe('ready')
  })

  it('uses a fallback model only as configured, says so, and names the key to change when both are gone', async () => {
    expect((await complete('main')).body.model).toBe('provider/test-model-0613')
    providers.main[0].script = () => ({ status: 404, message: 'Retired' })
    expect((await complete('main')).body.model).toBe('provider/other-model-0613')
    expect(await ledgerOf(api, { lane: 'main-1' })).toMatchObject([
      { requestedModel: 'main', routedModel: 'stand-in', movedBecause: 'model_gone' },
    ])
    providers.main[1].script = providers.main[0].script
    const { status, body } = await complete('main')
    expect([status, body.error.code]).toEqual([404, 'model_gone'])
    expect(body.error.message).toMatch(/The model "main" is gone.*change "model" or add "fallbackModels"/)
  })
})

describe('the queue', () => {
  it('keeps a held stream alive, and defers new children while it stands', async () => {
    const [provider, release] = [providers.narrow[0], gate()]
    provider.script = () => release.opened
    const first = complete('narrow')
    await until(() => provider.requests.length === 1)
    const held = await fetch(`${clients[1].url}/v1/chat/completions`, {
      method: 'POST',
      headers: { authorization: `Bearer ${TOKEN}` },
      body: JSON.stringify({ model: 'narrow', messages, stream: true }),
    })
    const { id } = await api.dispatch({
      tasks: [sh('late', `${askModel('late')} > a`, { profile: 'narrow-sh' })],
    })
    const [child] = await api.childrenWhen(id, ([child]) => child.blockedBy)
    expect(child).toMatchObject({
      state: 'queued',
      blockedBy: { code: 'capacity_deferred', resource: 'lane_budget' },
    })
    expect(await laneNamed(api, 'narrow-0')).toMatchObject({ state: 'throttled', inFlight: 1, waiting: 1 })

    release.open({ text: 'At last' })
    expect(await held.text()).toMatch(/^: waiting\n\n.*last.*\[DONE\]/s)
    expect([(await first).status, (await api.finished(id)).child.state]).toEqual([200, 'completed'])
  })

  it("gives OpenCode the true status of a refusal that comes after the gateway's 200, so that it compacts", async () => {
    const [provider] = providers.overflowing
    let hasOverflowed = false
    provider.script = ({ body, turn }) => {
      if (!body.tools?.length) return { text: 'A summary.' }
      if (hasOverflowed) return { text: 'Done.' }
      if (turn === 1) return bash('echo done > a')
      hasOverflowed = true
      return { status: 200, body: { error: { code: 413, message: 'Too big' } } }
    }
    const { child } = await api.run({ tasks: [{ prompt: 'Write', profile: 'overflowing' }] })
    expect(child.state).toBe('completed')
    expect(provider.requests.some(({ body }) => !body.tools?.length)).toBe(true)
  })
})

it('remembers a daily cap through a flush of Redis, and goes on while Redis is down', async () => {
  expect((await times(2, (n) => complete('capped', {}, clients[n]))).map(({ status }) => status)).toEqual([
    200, 200,
  ])
  await cluster.redis.stop()
  expect((await complete('limited', {}, clients[1])).status).toBe(200)
  for (const instance of cluster.apis) await instance.stop()
  await cluster.redis.start()
  await Promise.all(cluster.apis.map((instance) => instance.start()))
  expect((await complete('capped')).status).toBe(200)
  await cluster.flushRedis()
  await until(async () => (await laneNamed(api, 'capped-0')).budgets[0]?.remaining === 0)
  const { status, body, headers } = await complete('capped', {}, clients[1])
  expect([status, body.error.code]).toEqual([503, 'lanes_exhausted'])
  expect(body.error.message).toContain('limits.requestsPerDay')
  expect(Number(headers.get('retry-after'))).toBeGreaterThan(0)
  expect(providers.capped[0].requests).toHaveLength(3)
})
