import { afterAll, describe, expect, it } from 'vitest'
import { sh } from '../support/api.ts'
import { askModel } from '../support/ask-model.ts'
import { startFleet } from '../support/project.ts'
import { bash, MODEL, PROVIDER_KEY } from '../support/provider.ts'
import { gate, never, until } from '../support/until.ts'

const fleet = await startFleet()
const { api, provider } = fleet
afterAll(fleet.close)

const messages = [{ role: 'user', content: 'Hi' }]
const complete = (body, headers) =>
  api.request('POST', '/v1/chat/completions', { model: MODEL, messages, ...body }, headers)

async function say(content) {
  const { id } = await api.post('/chat/conversations')
  const sent = await api.request('POST', `/chat/conversations/${id}/messages`, { content })
  const read = (stop) => api.events(`/chat/conversations/${id}/events`, { stop })
  return {
    id,
    sent,
    read,
    finished: async () => (await read(({ type }) => type === 'message.finished')).at(-1).data,
  }
}

describe('chat', () => {
  it('streams a reply and reports its true lane, model and usage', async () => {
    const [rest, details] = [
      gate(),
      { prompt_tokens_details: { cached_tokens: 40 }, completion_tokens_details: { reasoning_tokens: 3 } },
    ]
    provider.script = () => ({ text: 'An ox pulls.', usage: details, before: rest.opened })
    const chat = await say('What pulls?')
    expect(chat.sent).toMatchObject({
      status: 202,
      body: { id: expect.any(String), replyId: expect.any(String) },
    })
    await chat.read(({ type }) => type === 'message.delta')
    expect(
      (await api.request('POST', `/chat/conversations/${chat.id}/messages`, { content: 'And?' })).body.code,
    ).toBe('reply_in_progress')
    rest.open()

    const raw = { inputTokens: 100, cachedInputTokens: 40, outputTokens: 10, reasoningTokens: 3 }
    const reply = await chat.finished()
    expect(reply).toMatchObject({
      id: chat.sent.body.replyId,
      state: 'completed',
      content: 'An ox pulls.',
      lane: 'test-lane',
      model: 'provider/test-model-0613',
    })
    expect(reply.usage).toMatchObject({ requests: 1, costUsd: 0.00011, heldUsd: 0, estimated: false, raw })
    expect((await api.get(`/chat/conversations/${chat.id}`)).messages[1]).toEqual(reply)
  })

  it('cancels a reply upstream, keeps its text and marks its usage as an estimate', async () => {
    provider.script = () => ({ text: 'Half a', before: never })
    const chat = await say('Go on')
    await until(
      async () => (await api.get(`/chat/conversations/${chat.id}`)).messages[1].content === 'Half a',
    )
    await api.post(`/chat/messages/${chat.sent.body.replyId}/cancel`)
    expect(await chat.finished()).toMatchObject({
      state: 'cancelled',
      content: 'Half a',
      usage: { requests: 1, heldUsd: 0, estimated: true },
    })
    await until(() => provider.requests.at(-1)?.wasAborted)
  })

  it('charges nothing for a refusal that comes as a 200, and keeps the turns alternating after it', async () => {
    provider.script = () => ({ status: 200, message: 'No credits left' })
    const chat = await say('One')
    expect(await chat.finished()).toMatchObject({
      error: { message: expect.stringContaining('No credits left') },
      usage: { costUsd: 0 },
    })
    await api.post(`/chat/conversations/${chat.id}/messages`, { content: 'Two' })
    await until(() => provider.requests.at(-1)?.prompt === 'One\n\nTwo')
  })

  it('says why a reply failed, without the key that the provider repeated', async () => {
    provider.script = () => ({ status: 401, message: `Incorrect key ${PROVIDER_KEY}` })
    const { state, error, usage } = await (await say('Hi')).finished()
    expect([state, error.message, usage.costUsd]).toEqual([
      'failed',
      expect.stringContaining(
        '"test-lane" answered 401: Incorrect key [key]. Check the key in TEST_PROVIDER_KEY.',
      ),
      0,
    ])
  })
})

describe('the gateway', () => {
  it('answers whole and streamed requests, and bounds their output', async () => {
    provider.script = () => ({ text: 'Hello' })
    const whole = await complete({ max_tokens: 999_999, temperature: 0.5 })
    expect([whole.body.choices[0].message.content, whole.headers.get('x-oxfleet-lane')]).toEqual([
      'Hello',
      'test-lane',
    ])
    expect(provider.requests.at(-1).body).toMatchObject({ max_tokens: 1000, temperature: 0.5 })
    const { body } = await complete({ stream: true })
    expect(body).toMatch(/"Hello".*"stop".*\n\ndata: \[DONE\]\n\n$/s)
    expect(body).not.toContain('usage')
    expect((await api.get('/v1/models')).data).toMatchObject([{ id: MODEL }])
  })

  it("refuses in OpenAI's shape", async () => {
    expect(await complete({ model: 'other' })).toMatchObject({
      status: 404,
      body: { error: { code: 'no_lane' } },
    })
    expect(await complete({}, { authorization: 'Bearer no' })).toMatchObject({
      status: 401,
      body: { error: { code: 'unauthorized' } },
    })
  })

  it('never passes on the tool call of a broken stream, nor ends it cleanly', async () => {
    provider.script = () => ({ text: 'Deleting', ...bash('rm -r src'), before: 'break' })
    const { body } = await complete({ stream: true })
    expect(body).toMatch(/Deleting.*"error".*ended before it was complete/s)
    expect(body).not.toMatch(/rm -r|\[DONE\]/)
  })

  it("records a lease's requests against its child, and counts only accepted work as productive", async () => {
    provider.script = ({ prompt }) => ({ text: 'Yes', usage: prompt === 'silent' ? null : {} })
    const { dispatch, by } = await api.run({
      tasks: [sh('good', `${askModel('one')} > a; ${askModel('two')}`), sh('bad', askModel('silent'))],
    })
    expect(by.good.usage).toMatchObject({
      requests: 2,
      costUsd: 0.00022,
      estimated: false,
      productive: { inputTokens: 200 },
    })
    expect(by.bad.usage).toMatchObject({ requests: 1, estimated: true, productive: { inputTokens: 0 } })
    expect(by.bad.usage.unproductive.failedAttempts.costUsd).toBe(by.bad.usage.costUsd)
    expect(dispatch.usage).toMatchObject({ requests: 3, heldUsd: 0, estimated: true })
    const { items } = await api.get(`/chat/children/${by.good.id}/requests`)
    expect(items).toMatchObject(
      Array(2).fill({ lane: 'test-lane', attempt: 1, outcome: 'succeeded', requestedModel: MODEL }),
    )
  })

  it("takes a lease's key for its model only, and only while the lease lasts", async () => {
    const release = gate()
    provider.script = ({ prompt }) => (prompt.startsWith('oxl_') ? release.opened : { text: 'Yes' })
    const { id } = await api.dispatch({ tasks: [sh('leak', `${askModel('$OPENAI_API_KEY')} > a`)] })
    const { prompt: key } = await until(() =>
      provider.requests.find(({ prompt }) => prompt.startsWith('oxl_')),
    )
    const asLease = { authorization: `Bearer ${key}` }
    expect((await complete({}, asLease)).status).toBe(200)
    expect((await complete({ model: 'other' }, asLease)).body.error.code).toBe('model_not_allowed')
    expect((await complete({ models: ['other'] }, asLease)).body.error.code).toBe('field_not_allowed')
    expect((await api.request('GET', '/chat/dispatches', undefined, asLease)).status).toBe(401)
    release.open({ text: 'Yes' })
    await api.finished(id)
    expect(await complete({}, asLease)).toMatchObject({
      status: 401,
      body: { error: { code: 'stale_generation' } },
    })
  })
})

it('says what the usage went on', async () => {
  const { total, items, today } = await api.get('/fleet/usage')
  const { chat, direct, brokenStreams, failedAttempts } = total.unproductive
  expect(
    Math.min(...[chat, direct, brokenStreams, failedAttempts].map(({ costUsd }) => costUsd)),
  ).toBeGreaterThan(0)
  const rest = Object.values(total.unproductive).reduce((sum, { inputTokens }) => sum + inputTokens, 0)
  expect(total.productive.inputTokens + rest).toBe(total.raw.inputTokens)
  expect([items[0].usage, today.costUsd]).toEqual([total, total.costUsd])
  expect((await fleet.cli('usage', '--since', '1h')).stdout).toMatch(
    /test-lane +ready.*Accepted work.*Chat.*Today/s,
  )
})
