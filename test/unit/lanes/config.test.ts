import { describe, expect, it } from 'vitest'
import { resolveConfig } from '../../../cli/input/resolve-config.ts'
import catalogue from '../../../shared/config/catalogue.json'
import { findInCatalogue } from '../../../shared/config/catalogue.ts'

const FREE = { inputUsdPerMTok: 0, outputUsdPerMTok: 0 }
const withLane = (lane, more) =>
  resolveConfig({ lanes: [{ name: 'one', models: { m: FREE }, ...lane }], ...more }, {})

it("fills a lane in from its preset, and lets the lane's own keys win", () => {
  const [lane] = withLane({ preset: 'venice', apiKeyEnv: 'MINE', models: { 'stealth/ox-alpha': FREE } }).lanes
  expect(lane).toMatchObject({
    baseUrl: 'https://api.venice.ai/api/v1',
    apiKeyEnv: 'MINE',
    models: { 'stealth/ox-alpha': { id: 'stealth-ox-alpha' } },
  })
})

it.each([
  [{ preset: 'azure' }, {}, 'lanes[0]: needs a baseUrl, which "azure" cannot know'],
  [{ preset: 'groq', models: { m: {} } }, {}, 'lanes[0].models.m.inputUsdPerMTok: is required'],
  [{ preset: 'groq' }, { fallbackModels: ['other'] }, 'fallbackModels[0]: no lane serves "other"'],
])('refuses %j with %j', (lane, more, message) => {
  expect(() => withLane(lane, more)).toThrow(message)
})

describe('a model', () => {
  const modelOf = (lane, id, entry = {}) =>
    withLane({ ...lane, models: { m: { id, ...entry } } }).lanes[0].models.m

  it('takes what it leaves out from the catalogue, and what it states wins', () => {
    const known = { inputUsdPerMTok: 3, cachedInputUsdPerMTok: 0.3, cacheWriteUsdPerMTok: 3.75, images: true }
    expect(modelOf({ preset: 'anthropic' }, 'claude-sonnet-4-6')).toMatchObject(known)
    expect(modelOf({ preset: 'openai' }, 'gpt-5.4', { inputUsdPerMTok: 5, images: false })).toMatchObject({
      inputUsdPerMTok: 5,
      cachedInputUsdPerMTok: 0.5,
      outputUsdPerMTok: 15,
      tiers: [{ aboveTokens: 272_000, inputUsdPerMTok: 10, outputUsdPerMTok: 22.5 }],
      images: false,
    })
  })

  it('follows an announced rise, but not in a price that it states', () => {
    expect(modelOf({ preset: 'gemini' }, 'gemini-4-argon', { inputUsdPerMTok: 3 })).toMatchObject({
      inputUsdPerMTok: 3,
      outputUsdPerMTok: 10,
      rise: { inputUsdPerMTok: 3, outputUsdPerMTok: 20 },
    })
  })

  it('gets no price from a similar name, or from another provider', () => {
    expect(() => modelOf({ preset: 'openai' }, 'gpt-5.4-ultra')).toThrow('the catalogue has no price')
    expect(() => modelOf({ baseUrl: 'http://localhost:1/v1' }, 'gpt-5.4')).toThrow(
      'inputUsdPerMTok: is required',
    )
    expect(() => modelOf({ preset: 'ollama' }, 'qwen3', FREE)).toThrow('contextTokens: is required')
  })

  it.each([
    [{ preset: 'anthropic' }, 'claude-sonnet-4-6', ['messages', 'chat']],
    [{ preset: 'openai' }, 'gpt-5.4', ['responses', 'chat']],
    [{ preset: 'openai' }, 'gpt-5.3-codex', ['responses']],
    [{ preset: 'azure', baseUrl: 'http://localhost:1/v1' }, 'my-deployment', ['responses', 'chat']],
    [{ preset: 'gemini' }, 'gemini-3.1-pro-preview', ['chat']],
    [{ preset: 'openai', wires: ['chat'] }, 'gpt-5.4', ['chat']],
    [{ baseUrl: 'http://localhost:1/v1' }, 'any', ['chat']],
  ])('on %j as %s is asked in %j', (lane, id, wires) => {
    expect(modelOf(lane, id, FREE).wires).toEqual(wires)
  })

  it('can be any that the catalogue has', () => {
    for (const [provider, models] of Object.entries(catalogue.providers)) {
      for (const id of Object.keys(models)) expect(findInCatalogue(provider, id), id).toBeDefined()
    }
  })
})
