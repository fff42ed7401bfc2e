import { afterAll, describe, expect, it } from 'vitest'
import { sh, TOKEN } from '../support/api.ts'
import { ledgerOf, startScenes } from '../support/lanes.ts'
import { startFleet } from '../support/project.ts'
import { gate, until } from '../support/until.ts'
import { SPEAKERS, WIRES } from '../support/wires.ts'

// The contract that every format keeps at the gateway.

const scenesOf = (wire) => {
  const [own, other] = [{ wires: [wire] }, { wires: WIRES.filter((each) => each !== wire) }]
  return {
    [`${wire}-plain`]: [own],
    [`${wire}-moving`]: [own, other, own],
    [`${wire}-fussy`]: [own, own],
    [`${wire}-breaking`]: [own],
    [`${wire}-foreign`]: [other],
    [`${wire}-dear`]: [{ ...own, prices: { inputUsdPerMTok: 10_000 } }],
    [`${wire}-seeing`]: [{ ...own, prices: { inputUsdPerMTok: 100, contextTokens: 10_000_000 } }],
  }
}
const scenes = await startScenes(Object.assign({}, ...WIRES.map(scenesOf)))
const fleet = await startFleet({ config: { ...scenes.config, model: 'chat-plain' } })
const { api } = fleet
afterAll(() => fleet.close().then(scenes.stop))

describe.each(WIRES)('the %s format', (wire) => {
  const speaker = SPEAKERS[wire]
  const sceneOf = (name) => [`${wire}-${name}`, ...scenes.providers[`${wire}-${name}`]]
  const send = (body, key = TOKEN) =>
    api.request('POST', speaker.path, body, { authorization: `Bearer ${key}` })

  /** A command that holds a lease, and the key of that lease. */
  async function holdLease(model, more = {}) {
    const tasks = [sh('hold', 'echo "key=$OPENAI_API_KEY=" | tr _ +; sleep 600', { profile: `${model}-sh` })]
    const { id } = await api.dispatch({ tasks, ...more })
    const [child] = await api.children(id)
    const key = await until(async () =>
      /key=(.*)=/.exec(await api.terminal(child.id))?.[1].replaceAll('+', '_'),
    )
    return {
      id,
      child,
      key,
      end: () => api.post(`/chat/dispatches/${id}/cancel`).then(() => api.finished(id)),
    }
  }

  it('serves its official client, whole and streamed, and records what each cost', async () => {
    const [model, provider] = sceneOf('plain')
    provider.script = () => ({ text: 'Two wörds 🐂', calls: [['ls', { path: '.' }]] })
    for (const isStreamed of [false, true]) {
      expect(await speaker.ask(api.url, TOKEN, model, isStreamed)).toEqual({
        text: 'Two wörds 🐂',
        calls: ['ls'],
      })
    }
    const row = {
      wire,
      outcome: 'succeeded',
      inputTokens: 100,
      outputTokens: 10,
      costUsd: 0.00011,
      estimated: false,
    }
    expect(await ledgerOf(api, { lane: `${model}-0` })).toMatchObject([row, row])
    expect(provider.requests.at(-1).headers['user-agent']).toMatch(/^oxfleet\/\d/)
    await expect(speaker.ask(api.url, 'wrong', model)).rejects.toMatchObject({ status: 401 })
  })

  it('passes on what it does not know, and bounds the output', async () => {
    const [model, provider] = sceneOf('plain')
    await send({ ...speaker.body(model), [speaker.limitField]: 999_999, novelty: { a: [1] } })
    expect(provider.requests.at(-1).body).toEqual({
      ...speaker.body('provider/test-model'),
      [speaker.limitField]: 1000,
      novelty: { a: [1] },
    })
    const { status, body } = await send({ ...speaker.body(model), [speaker.limitField]: 'many' })
    expect([status, body.error.message]).toEqual([422, expect.stringContaining(speaker.limitField)])
    expect(body.type).toBe(wire === 'messages' ? 'error' : undefined)
  })

  it('moves only among the lanes that speak it, also after an error inside a stream', async () => {
    const [model, first, deaf] = sceneOf('moving')
    first.script = () => ({ calls: [['rm']], before: 'error' })
    expect(await speaker.ask(api.url, TOKEN, model, true)).toEqual({ text: 'Hello there.', calls: [] })
    expect(deaf.requests).toEqual([])
    expect(await ledgerOf(api, { lane: `${model}-2` })).toMatchObject([{ movedFrom: `${model}-0` }])

    const { status, body } = await send(speaker.body(`${wire}-foreign`))
    expect([status, body.error.message]).toEqual([404, expect.stringContaining(`add ${wire} to the "wires"`)])
  })

  it('moves on from a lane that does not support a request, and keeps that lane for others', async () => {
    const [model, fussy, other] = sceneOf('fussy')
    const refusal = { status: 400, message: "Unsupported parameter: 'novelty'" }
    fussy.script = ({ body }) => (body.novelty ? refusal : { text: 'Fine' })
    const laneOf = async (more) =>
      (await send({ ...speaker.body(model), ...more })).headers.get('x-oxfleet-lane')
    for (let n = 0; n < 4; n++) expect(await laneOf({ novelty: true })).toBe(`${model}-1`)
    expect(await laneOf({})).toBe(`${model}-0`)
    other.script = fussy.script
    expect(await send({ ...speaker.body(model), novelty: true })).toMatchObject({
      status: 400,
      body: { error: { message: expect.stringContaining(refusal.message) } },
    })
  })

  it('streams words at once, holds a tool call back until the end, and fails a stream that breaks', async () => {
    const [model, provider] = sceneOf('breaking')
    const end = gate()
    provider.script = () => ({ text: 'Half', calls: [['secret_tool']], before: end.opened })
    const response = await fetch(api.url + speaker.path, {
      method: 'POST',
      headers: { 'x-api-key': TOKEN },
      body: JSON.stringify({ ...speaker.body(model), stream: true }),
    })
    let seen = ''
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
      seen += text
      if (seen.includes('Half')) end.open('break')
    }
    expect(seen).toContain('broke off')
    expect(seen).not.toContain('secret_tool')
    expect(await ledgerOf(api, { lane: `${model}-0` })).toMatchObject([
      { outcome: 'broken', estimated: true },
    ])
    await expect(speaker.ask(api.url, TOKEN, model, true)).rejects.toThrow(/broke off/)
  })

  it("charges a lease's key to its child, refuses it what is billed apart, and fences it afterwards", async () => {
    const [model, provider] = sceneOf('plain')
    provider.script = () => ({ text: 'Yes' })
    const { child, key, end } = await holdLease(model)
    expect((await speaker.ask(api.url, key, model, true)).text).toBe('Yes')
    expect((await send(speaker.body('provider/test-model'), key)).status).toBe(200)
    expect((await send(speaker.body(`${wire}-dear`), key)).body.error.code).toBe('model_not_allowed')
    const hosted = { ...speaker.body(model), tools: [speaker.hostedTool] }
    expect((await send(hosted, key)).body.error.code).toBe('field_not_allowed')
    const row = { wire, requestedModel: model, attempt: 1 }
    expect(await ledgerOf(api, { childId: child.id })).toMatchObject([row, row])
    await end()
    expect(await send(speaker.body(model), key)).toMatchObject({
      status: 401,
      body: { error: { code: 'stale_generation' } },
    })
  })

  it('stops a child that only repeats one call, but not one whose results change', async () => {
    const [model] = sceneOf('plain')
    const { id, key } = await holdLease(model)
    const stepsWith = (resultOf) => [1, 2, 3, 4, 5].flatMap((n) => speaker.step(`call_${n}`, resultOf(n)))
    expect((await send(speaker.body(model, stepsWith(String)), key)).status).toBe(200)
    const hangUp = new AbortController()
    const body = JSON.stringify(
      speaker.body(
        model,
        stepsWith(() => 'same'),
      ),
    )
    fetch(api.url + speaker.path, {
      method: 'POST',
      headers: { 'x-api-key': key },
      body,
      signal: hangUp.signal,
    }).catch(() => {})
    expect((await api.finished(id)).child.error.code).toBe('harness_looping')
    hangUp.abort()
  })

  it('sends nothing that could pass the ceiling', async () => {
    const [model, provider] = sceneOf('dear')
    const { id, key, end } = await holdLease(model, { costCeilingUsd: 0.5 })
    send(speaker.body(model), key).catch(() => {})
    await api.childrenWhen(id, ([child]) => child.blockedBy?.code === 'cost_ceiling')
    expect(provider.requests).toEqual([])
    await end()
  })

  it('holds a picture as a picture, and neither as its bytes nor as the whole context', async () => {
    const [model, provider] = sceneOf('seeing')
    const { key, end } = await holdLease(model, { costCeilingUsd: 3 })
    const picture = speaker.picture(`data:image/png;base64,${'A'.repeat(400_000)}`)
    expect((await send(speaker.body(model, [picture]), key)).status).toBe(200)
    expect(provider.requests).toMatchObject([{ pictures: 1 }])
    await end()
  })
})
