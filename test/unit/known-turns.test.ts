import fc from 'fast-check'
import { expect, it } from 'vitest'
import { encodeRequest, KnownTurns } from '../../api/gateway/known-turns.ts'

const system = 'Long enough to be remembered ✓ '.repeat(2000)
const bytesOf = (json) => Buffer.from(JSON.stringify(json))
const turn = fc.record({ role: fc.constantFrom('user', 'assistant'), content: fc.jsonValue({ maxDepth: 2 }) })
const [first, second] = ['One', 'Two'].map((content) => ({ role: 'user', content }))

it('reads and writes each request of a conversation as plain JSON does, however its turns change', () => {
  const step = fc.record({ dropped: fc.nat(3), added: fc.array(turn, { maxLength: 3 }), indent: fc.nat(4) })
  fc.assert(
    fc.property(fc.constantFrom('messages', 'input'), fc.array(step), (field, steps) => {
      const known = new KnownTurns()
      let turns = []
      for (const { dropped, added, indent } of steps) {
        turns = [...turns.slice(0, turns.length - dropped), ...added]
        const text = JSON.stringify({ model: 'm', [field]: turns, system }, null, indent === 4 ? 1 : 0)
        const json = known.read('one', Buffer.from(text))
        expect(json).toEqual(JSON.parse(text))
        expect(String(encodeRequest(json))).toBe(JSON.stringify(JSON.parse(text)))
      }
    }),
    { seed: 1, numRuns: 60 },
  )
})

it('reads only the new turns, and only within one conversation', () => {
  const known = new KnownTurns()
  const [before] = known.read('one', bytesOf({ system, messages: [first] })).messages
  const next = bytesOf({ system, messages: [first, second] })
  expect(known.read('one', next).messages[0]).toBe(before)
  expect(known.read('other', next).messages[0]).not.toBe(before)
})

it('keeps no turn that would take more memory than it may use, however few its bytes', () => {
  const known = new KnownTurns()
  const body = bytesOf({ messages: [{ content: Array(2_000_000).fill([]) }] })
  const [before] = known.read('one', body).messages
  expect(known.read('one', body).messages[0] === before).toBe(false)
})

it.each([
  ['the old turns lie in another field', `{"tools":{"messages":[OLD]},"messages":[NEW],"system":SYSTEM}`],
  ['the field comes twice', `{"messages":[OLD],"messages":[NEW],"system":SYSTEM}`],
])('is not misled when %s', (_, form) => {
  const known = new KnownTurns()
  known.read('one', bytesOf({ system, messages: [first] }))
  const text = form.replace(/[A-Z]+/g, (name) =>
    JSON.stringify({ OLD: first, NEW: second, SYSTEM: system }[name]),
  )
  expect(known.read('one', Buffer.from(text))).toEqual(JSON.parse(text))
})

it('refuses a body that is broken after the turns that it knows', () => {
  const known = new KnownTurns()
  const body = bytesOf({ system, messages: [first] })
  known.read('one', body)
  expect(() => known.read('one', body.subarray(0, -1))).toThrow(/not JSON/)
})
