import fc from 'fast-check'
import { expect, it } from 'vitest'
import { Call, RouteMemory } from '../../../api/gateway/call.ts'
import { Outbound } from '../../../api/gateway/outbound.ts'
import { WIRES } from '../../../api/gateway/wires/index.ts'
import { routesOf } from '../lanes/simulate.ts'

const prices = { inputUsdPerMTok: 3, outputUsdPerMTok: 15, contextTokens: 1e6, maxOutputTokens: 32_000 }
const [route] = routesOf([{ wires: ['messages', 'chat', 'responses'], models: { m: prices } }])

/** `texts` are the turns, which the user and the model take in turn. */
function callOf(memory, wire, system, texts) {
  const turns = texts.map((content, n) => ({ role: n % 2 ? 'assistant' : 'user', content }))
  const caller = { session: 'one', isOurs: true }
  const outbound = Outbound.plain(caller, 'm', { system, turns }, wire)
  return new Call({ caller, outbound, routes: [route] }, memory, 0)
}
const boundOf = (call) => call.parcelFor(route).bounds.inputTokens

it('never holds a prompt at fewer tokens than it has, however the conversation grows, shrinks or changes', () => {
  /** Some texts take a token for each byte, and others one for eight. */
  const tokensOf = (text) => Math.ceil(Buffer.byteLength(text) / (text.startsWith('loose') ? 8 : 1))
  const text = fc
    .tuple(fc.constantFrom('loose', 'dense', '日本語'), fc.integer({ min: 1, max: 3000 }))
    .map(([word, times]) => word.repeat(times))
  const step = fc.record({
    drops: fc.nat(3),
    adds: fc.array(text, { minLength: 1, maxLength: 3 }),
    system: fc.option(text),
  })
  fc.assert(
    fc.property(fc.constantFrom(...Object.keys(WIRES)), fc.array(step, { maxLength: 8 }), (wire, steps) => {
      const memory = new RouteMemory()
      let [system, texts] = ['loose', []]
      for (const step of steps) {
        texts = [...texts.slice(0, Math.max(0, texts.length - step.drops)), ...step.adds]
        system = step.drops === 3 ? (step.system ?? system) : system
        const call = callOf(memory, wire, system, texts)
        const inputTokens = [system, ...texts].reduce((sum, each) => sum + tokensOf(each), 0)
        expect(boundOf(call)).toBeGreaterThanOrEqual(inputTokens)
        call.noteCounted(route, { inputTokens, outputTokens: 0 })
      }
    }),
    { seed: 1, numRuns: 150 },
  )
})

it.each(Object.keys(WIRES))(
  'holds a %s prompt that extends a counted one at that count and its new bytes',
  (wire) => {
    const [memory, texts] = [new RouteMemory(), ['word'.repeat(150_000), 'Yes', 'Go on']]
    const first = callOf(memory, wire, 'Be brief', texts)
    expect(boundOf(first)).toBeGreaterThan(600_000)
    first.noteCounted(route, { inputTokens: 150_000, outputTokens: 10 })
    const next = callOf(memory, wire, 'Be brief', [...texts, 'Yes', 'x'.repeat(1000)])
    expect(boundOf(next)).toSatisfy((tokens) => tokens > 151_000 && tokens < 152_000)
  },
)

it('lowers the output limit to what the money allows, but not to one of no use', () => {
  const call = callOf(new RouteMemory(), 'chat', 'Be brief', ['Hello'])
  expect(call.shrink(route, 0.02e9)).toBe(false)
  expect(call.shrink(route, 0.15e9)).toBe(true)
  expect(call.holdFor(route)).toBeLessThanOrEqual(0.15e9)
  expect(JSON.parse(call.parcelFor(route).body).max_tokens).toSatisfy(
    (limit) => limit > 9900 && limit < 10_000,
  )
})
