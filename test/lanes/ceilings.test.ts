import { afterAll, expect, it } from 'vitest'
import { sh } from '../support/api.ts'
import { startCluster } from '../support/cluster.ts'
import { ledgerOf, startScenes } from '../support/lanes.ts'
import { gate, until } from '../support/until.ts'

const FREE = { inputUsdPerMTok: 0, outputUsdPerMTok: 0 }
const scenes = await startScenes({
  looping: [{}],
  killed: [{}],
  storm: [{}, {}],
  small: [{}],
  priced: [{ prices: { outputUsdPerMTok: 1000 } }, {}],
  mispriced: [{ prices: FREE }],
  crowded: [{ prices: { outputUsdPerMTok: 8000 } }],
  mixed: [{ prices: { outputUsdPerMTok: 600 } }, { prices: FREE }],
  daily: [{ prices: { outputUsdPerMTok: 10_000 } }],
})
const { providers } = scenes
const budgets = { chatConcurrencyMax: 15, dailyCostUsd: 28 }
const cluster = await startCluster({ apis: 2, config: { ...scenes.config, budgets } })
const { api } = cluster
afterAll(() => cluster.close().then(scenes.stop))

const ask = (times) =>
  `curl -sf --fail-early "$OPENAI_BASE_URL/chat/completions?[1-${times}]" -H "authorization: Bearer $OPENAI_API_KEY" -o reply -d '{"model": "'$OXFLEET_MODEL'", "messages": [{"role": "user", "content": "More"}]}'`
const LONG_REPLY = { text: 'step', usage: { prompt_tokens: 10, completion_tokens: 1000 } }
const tasksOf = (model, count, script) =>
  Array.from({ length: count }, (_, n) => sh(`t${n}`, script, { profile: `${model}-sh` }))

/** Fifteen harnesses on a $1 ceiling that ask until they are told to stop. */
const loop = (model) =>
  api.dispatch({
    tasks: tasksOf(model, 15, `until grep -qs Enough reply; do ${ask(10)} || exit 1; done`),
    concurrency: 15,
    costCeilingUsd: 1,
  })
const allBlocked = (id) => api.childrenWhen(id, (all) => all.every(({ state }) => state === 'quota-blocked'))

it("ends the provider's bill just under the ceiling, and lets the children go on once it is raised", async () => {
  const [provider] = providers.looping
  provider.script = () => LONG_REPLY
  const { id } = await loop('looping')
  const [child] = await allBlocked(id)
  expect(child.blockedBy).toMatchObject({ code: 'cost_ceiling', limit: 1 })
  expect(provider.billedTokens).toSatisfy((tokens) => tokens > 900_000 && tokens <= 1_000_000)
  expect(await api.leases()).toEqual([])

  provider.script = () => ({ text: 'Enough' })
  await api.patch(id, { costCeilingUsd: 2 })
  const { dispatch } = await api.finished(id)
  expect(dispatch.counts.completed).toBe(15)
  expect(dispatch.usage.costUsd).toBeCloseTo(provider.billedTokens / 1e6, 9)
})

it('keeps the bill under it when the API is killed with every harness in mid-request', async () => {
  const [[provider], killed] = [providers.killed, gate()]
  provider.script = async () => {
    if (provider.requests.length > 300) await killed.opened
    return LONG_REPLY
  }
  const { id } = await loop('killed')
  await until(() => provider.requests.length === 315)
  await Promise.all(cluster.apis.map((instance) => instance.stop('SIGKILL')))
  killed.open()
  await Promise.all(cluster.apis.map((instance) => instance.start()))
  await allBlocked(id)
  expect(provider.billedTokens).toSatisfy((tokens) => tokens > 900_000 && tokens <= 1_000_000)

  await until(async () => (await api.receipt(id)).usage.heldUsd === 0)
  const orphans = (await ledgerOf(api, { dispatchId: id })).filter(({ outcome }) => outcome === 'orphaned')
  expect(orphans.map(({ estimated }) => estimated)).toEqual(Array(15).fill(true))
  expect((await api.receipt(id)).usage.costUsd).toSatisfy(
    (usd) => usd >= provider.billedTokens / 1e6 && usd <= 1,
  )
  await api.post(`/chat/dispatches/${id}/cancel`)
})

it('moves fifteen harnesses off a lane that says "Retry-After: 0", with no storm of retries', async () => {
  const [refusing, other] = providers.storm
  refusing.script = () => ({ status: 429, message: 'Slow down', headers: { 'retry-after': '0' } })
  const { dispatch } = await api.run({
    tasks: tasksOf('storm', 15, ask(4)),
    concurrency: 15,
    costCeilingUsd: 1,
  })
  expect([dispatch.counts.completed, other.requests.length]).toEqual([15, 60])
  expect(refusing.requests.length).toSatisfy((count) => count > 0 && count <= 30)
})

it('makes requests wait for holds that are far larger than their replies', async () => {
  const [provider] = providers.small
  let most = 0
  provider.script = () => {
    most = Math.max(most, provider.requests.filter(({ isOpen }) => isOpen).length)
    return { text: 'ok', usage: { prompt_tokens: 1, completion_tokens: 1 } }
  }
  const tasks = tasksOf('small', 6, ask(5))
  const { dispatch } = await api.run({ tasks, concurrency: 6, costCeilingUsd: 0.0015 })
  expect([dispatch.counts.completed, dispatch.usage.requests, most]).toEqual([6, 30, 1])
})

it('takes a cheaper lane before it calls the ceiling met', async () => {
  const { child } = await api.run({ tasks: tasksOf('priced', 1, ask(1)), costCeilingUsd: 0.5 })
  expect((await api.get(`/chat/children/${child.id}/requests`)).items).toMatchObject([
    { lane: 'priced-1', outcome: 'succeeded', movedFrom: 'priced-0', movedBecause: 'cost_ceiling' },
  ])
})

it('stops at the ceiling when a lane that is priced 0 reports a cost', async () => {
  providers.mispriced[0].script = () => ({ text: 'ok', usage: { cost: 0.4 } })
  const { id } = await api.dispatch({ tasks: tasksOf('mispriced', 1, ask(9)), costCeilingUsd: 1 })
  await allBlocked(id)
  expect((await api.receipt(id)).usage.costUsd).toBe(0.8)
  await api.post(`/chat/dispatches/${id}/cancel`)
})

it("waits for money only when no cheaper lane has room, and takes none of the day's room meanwhile", async () => {
  const release = gate()
  for (const [provider] of [providers.mixed, providers.crowded]) provider.script = () => release.opened
  const crowded = await api.dispatch({
    tasks: tasksOf('crowded', 1, ask(4).replace('-sf', '-sf -Z --parallel-immediate')),
    costCeilingUsd: 10,
  })
  const mixed = await api.dispatch({ tasks: tasksOf('mixed', 2, ask(1)), costCeilingUsd: 1 })
  await until(() => [...providers.mixed, ...providers.crowded].every(({ requests }) => requests.length === 1))
  const body = { model: 'small', messages: [{ role: 'user', content: 'Hi' }] }
  expect((await api.request('POST', '/v1/chat/completions', body)).status).toBe(200)
  release.open({ text: 'ok' })
  for (const { id } of [crowded, mixed]) expect((await api.finished(id)).dispatch.state).toBe('completed')
})

it("holds the day's ceiling over requests on two instances at once", async () => {
  providers.daily[0].script = () => LONG_REPLY
  const body = { model: 'daily', messages: [{ role: 'user', content: 'More' }] }
  const replies = await Promise.all(
    Array.from({ length: 12 }, (_, n) =>
      cluster.clients[n % 2].request('POST', '/v1/chat/completions', body),
    ),
  )
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 200, ...Array(10).fill(402)])
  expect(replies.find(({ status }) => status === 402).body.error.message).toContain('budgets.dailyCostUsd')
})
