import { afterAll, expect, it } from 'vitest'
import { sh } from '../support/api.ts'
import { askModel } from '../support/ask-model.ts'
import { laneNamed, ledgerOf, startScenes } from '../support/lanes.ts'
import { startFleet } from '../support/project.ts'
import { laneFor, MODEL, startProvider, turns, write } from '../support/provider.ts'
import { never, until } from '../support/until.ts'

const STATUSES = { 401: 'bad_key', 402: 'out_of_credit', 500: 'overloaded' }
const DEAR = { inputUsdPerMTok: 3, outputUsdPerMTok: 15, maxOutputTokens: 16_000 }
const scenes = await startScenes({
  chat: [{ silenceSeconds: 2, prices: DEAR }],
  poisoned: [{}],
  stray: [{}],
  spent: [{}],
  dear: [{ prices: DEAR }],
})
const { providers } = scenes
const refusing = await startProvider(({ prompt }) => ({
  status: Number(prompt) || 500,
  message: 'Not today',
}))
const twoModels = Object.keys(STATUSES).map((status) => {
  const lane = laneFor(refusing, {}, `two-${status}`)
  return {
    ...lane,
    models: { [`asked-${status}`]: lane.models[MODEL], [`idle-${status}`]: lane.models[MODEL] },
  }
})
const fleet = await startFleet({
  config: {
    ...scenes.config,
    model: 'chat',
    lanes: [...scenes.config.lanes, ...twoModels],
    profiles: [...scenes.config.profiles, { name: 'once', model: 'poisoned', maxRetries: 0 }],
    recovery: { laneWaitSeconds: 2 },
  },
})
afterAll(() => fleet.close().then(scenes.stop).then(refusing.stop))

const complete = (model, content = 'Hi') =>
  fleet.api.request('POST', '/v1/chat/completions', { model, messages: [{ role: 'user', content }] })

async function chat(content) {
  const { id } = await fleet.api.post('/chat/conversations', {})
  const { replyId } = await fleet.api.post(`/chat/conversations/${id}/messages`, { content })
  const read = async () => (await fleet.api.get(`/chat/conversations/${id}`)).messages[1]
  return { id, replyId, when: (check) => until(() => read().then((reply) => check(reply) && reply)) }
}

it('charges a reply that is stopped after a few tokens for what the lane could have made by then', async () => {
  const [provider] = providers.chat
  provider.script = () => ({ text: 'An ox pulls a cart up the hill', before: never })
  const { replyId, when } = await chat('What pulls?')
  await when(({ content }) => content)
  await fleet.api.post(`/chat/messages/${replyId}/cancel`)
  const { usage } = await when(({ state }) => state !== 'streaming')
  const billUsd = (100 * 3 + 10 * 15) / 1e6
  // Its whole output limit would be $0.24, and the lane hangs up by itself after two seconds.
  expect(usage).toMatchObject({
    estimated: true,
    costUsd: expect.toSatisfy((usd) => usd >= billUsd && usd < 0.1),
  })
})

it('tries a chat reply three times when its provider hangs, and shows each try', async () => {
  const [provider] = providers.chat
  provider.script = () => never
  const { id, when } = await chat('Anybody?')
  const reply = await when(({ state }) => state !== 'streaming')
  expect(reply).toMatchObject({
    state: 'failed',
    error: { code: 'lane_failed' },
    failedTries: Array(3).fill({ lane: 'chat-0', fault: 'broken', mayBeBilled: true }),
  })
  expect(provider.requests.filter(({ prompt }) => prompt === 'Anybody?')).toHaveLength(3)
  const events = await fleet.api.events(`/chat/conversations/${id}/events`, {
    stop: ({ type }) => type === 'message.finished',
  })
  expect(
    events.flatMap(({ type, data }) => (type === 'message.tried' ? data.failedTries.length : [])),
  ).toEqual([1, 2, 3])
})

it("fails an attempt whose request always gets a 500, in the provider's words, and keeps the lane open", async () => {
  const { api } = fleet
  const work = turns(write('done', 'yes'))
  providers.poisoned[0].script = (request) =>
    request.prompt.includes('Poison')
      ? { status: 500, message: 'Cannot read your tea leaves' }
      : work(request)
  const poisoned = await api.dispatch({
    tasks: [{ id: 'bad', prompt: 'Poison', profile: 'once' }],
  })
  const failures = async () => (await ledgerOf(api, { dispatchId: poisoned.id })).filter(({ fault }) => fault)
  const states = new Set()
  await until(
    async () => states.add((await laneNamed(api, 'poisoned-0')).state) && (await failures()).length >= 6,
  )

  const healthy = await api.run({ tasks: [{ id: 'good', prompt: 'Work', profile: 'poisoned' }] })
  expect([healthy.child.state, healthy.child.generation, [...states]]).toEqual(['completed', 1, ['ready']])
  const { child } = await api.finished(poisoned.id)
  expect(child.error).toEqual({
    code: 'lane_failed',
    message: expect.stringContaining('500: Cannot read your tea leaves'),
  })
  expect(child.attempts).toHaveLength(1)
})

it('learns no limit from a lane that answers 429 to one request in 20', async () => {
  const [provider] = providers.stray
  provider.script = () =>
    provider.requests.length % 20 === 0 ? { status: 429, message: 'Slow down' } : { text: 'Yes' }
  for (let n = 0; n < 200; n++) expect((await complete('stray')).status).toBe(200)
  expect(await laneNamed(fleet.api, 'stray-0')).toMatchObject({ state: 'ready', budgets: [] })
})

it("goes on with a dispatch's other tasks when one request is too dear for it", async () => {
  const { api } = fleet
  const huge = `printf '{"model":"dear","messages":[{"role":"user","content":"%0900000d"}]}' 0 | curl -sf "$OPENAI_BASE_URL/chat/completions" -H "authorization: Bearer $OPENAI_API_KEY" -d @-`
  const tasks = [huge, `${askModel('one')} > a`, `${askModel('two')} > b`].map((script, n) =>
    sh(`t${n}`, script, { profile: 'dear-sh' }),
  )
  const { id } = await api.dispatch({ tasks, concurrency: 1, costCeilingUsd: 0.1 })
  await api.childrenWhen(
    id,
    (all) => all.map(({ state }) => state).join() === 'quota-blocked,completed,completed',
  )
  // With their whole output limit, these would not have fitted either.
  expect(providers.dear[0].requests.map(({ body }) => body.max_tokens)).toEqual(
    Array(2).fill(expect.toSatisfy((limit) => limit > 6000 && limit < 6700)),
  )
  await api.post(`/chat/dispatches/${id}/cancel`)
})

it('shows a lane that refuses everything as out, with the cause, across a restart and until it serves', async () => {
  const reset = { status: 429, message: 'No more today', headers: { 'retry-after': '7200' } }
  providers.spent[0].script = () => reset
  await Promise.all([
    complete('spent'),
    ...Object.keys(STATUSES).map((status) => complete(`asked-${status}`, status)),
  ])
  const { nextResetAt } = await laneNamed(fleet.api, 'spent-0')

  async function expectOut() {
    for (const [status, fault] of Object.entries(STATUSES)) {
      await until(async () => (await laneNamed(fleet.api, `two-${status}`)).state !== 'probing')
      expect(await laneNamed(fleet.api, `two-${status}`)).toMatchObject({
        state: 'out',
        problems: [{ fault, message: expect.stringContaining('Not today') }],
      })
    }
    expect(await laneNamed(fleet.api, 'spent-0')).toMatchObject({ state: 'out', nextResetAt })
  }
  await expectOut()
  await fleet.server.stop()
  await fleet.up()
  await expectOut()
  expect([(await complete('spent')).status, providers.spent[0].requests.length]).toEqual([503, 1])

  refusing.script = () => ({ text: 'Back' })
  expect((await complete('idle-401')).status).toBe(200)
  await until(async () => (await laneNamed(fleet.api, 'two-401')).state === 'ready')
})
