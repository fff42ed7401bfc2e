import { expect, it } from 'vitest'
import { resolveConfig } from '../../shared/config/resolve.ts'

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
