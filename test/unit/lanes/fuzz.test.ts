import { Readable } from 'node:stream'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { readLimits, readReset, readWait } from '../../../api/gateway/read-limits.ts'
import { readStream } from '../../../api/gateway/read-stream.ts'
import { chat } from '../../../api/gateway/wires/chat.ts'

const RUNS = { seed: 12, numRuns: 1000 }
const NOW = Date.parse('2026-12-25T09:59:30Z')
const soupOf = (...pieces) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 10 }).map((some) => some.join(''))

describe('limit headers', () => {
  const isWait = (ms) => ms === undefined || (ms >= 0 && ms < 32 * 86_400_000)
  const soup = soupOf(...'019.-smhdeT:, ;="', 'ms', '2026-12-25', 'Fri, 25 Dec', ';q=', ';r=', ';t=', ';w=')

  it('give the same wait however it is written', () => {
    fc.assert(
      fc.property(fc.nat(30 * 86_400), (seconds) => {
        const at = new Date(NOW + seconds * 1000)
        const spellings = [
          `${seconds}`,
          `${seconds * 1000}ms`,
          `${Math.floor(seconds / 3600)}h${Math.floor(seconds / 60) % 60}m${seconds % 60}s`,
          `${at.getTime()}`,
          `${at.getTime() / 1000}`,
          at.toISOString(),
          at.toUTCString(),
        ]
        expect(spellings.map((text) => readReset(text, NOW))).toEqual(spellings.map(() => seconds * 1000))
      }),
      RUNS,
    )
  })

  it('give a usable number or nothing, whatever they hold', () => {
    const value = fc.oneof(soup, fc.nat().map(String), fc.array(soup, { maxLength: 2 }))
    const names = ['retry-after', 'retry-after-ms', 'ratelimit', 'ratelimit-policy'].concat(
      ['limit', 'remaining', 'reset'].map((field) => `x-ratelimit-${field}-tokens-1h`),
    )
    const headers = fc.record(Object.fromEntries(names.map((name) => [name, value])), { requiredKeys: [] })
    fc.assert(
      fc.property(headers, soup, (headers, words) => {
        expect(readWait(headers, `Retry in ${words}`, NOW)).toSatisfy(isWait)
        for (const { limit, remaining, resetMs, windowMs } of readLimits(headers, NOW)) {
          expect([limit - 1, remaining].every((n) => Number.isSafeInteger(n) && n >= 0)).toBe(true)
          expect([resetMs, windowMs].every(isWait)).toBe(true)
        }
      }),
      RUNS,
    )
  })
})

describe("a provider's stream", () => {
  const chunk = (delta, finish_reason = null) => JSON.stringify({ choices: [{ delta, finish_reason }] })
  const [CALL, FINISH] = [chunk({ tool_calls: [{ index: 0, id: 'a' }] }), chunk({}, 'stop')]
  const words = fc.string({ unit: 'grapheme', maxLength: 5 }).map((content) => chunk({ content }))
  const replies = fc.array(fc.oneof(words, words, fc.constant(CALL)), { maxLength: 6 })
  const toBytes = (datas, end = '\n') =>
    Buffer.from(datas.map((data) => `: ping${end}data: ${data}${end}${end}`).join(''))

  async function read(bytes, size) {
    const pieces = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
      bytes.subarray(n * size, (n + 1) * size),
    )
    const forwarded = []
    const dataOf = ({ event }) => event.slice('data: '.length, -2)
    const outcome = await readStream(Readable.from(pieces), chat.openStream({}), (chunks) =>
      forwarded.push(...chunks.map(dataOf)),
    ).then(
      (chunks) => ({ withheld: chunks.map(dataOf) }),
      (error) => ({ error }),
    )
    return { forwarded, ...outcome }
  }

  it('arrives whole and in order, wherever its bytes are split', async () => {
    const size = fc.integer({ min: 1, max: 100 })
    await fc.assert(
      fc.asyncProperty(replies, fc.constantFrom('\n', '\r\n', '\r'), size, async (reply, end, size) => {
        const { forwarded, withheld } = await read(toBytes([...reply, FINISH, '[DONE]'], end), size)
        expect([...forwarded, ...withheld]).toEqual([...reply, FINISH])
      }),
      { ...RUNS, numRuns: 300 },
    )
  })

  it('fails, with no tool call passed on, when it is cut before its finish', async () => {
    await fc.assert(
      fc.asyncProperty(replies, fc.nat(), async (reply, place) => {
        const bytes = toBytes([...reply, FINISH])
        const { forwarded, error } = await read(bytes.subarray(0, place % (bytes.length - 2)), 64)
        expect(error.message).toBe('the reply ended before it was complete')
        expect(forwarded).not.toContain(CALL)
      }),
      RUNS,
    )
  })

  it('loses nothing around an event that makes no sense', async () => {
    const odd = fc.oneof(
      soupOf(...'{}[]":, 1\0', 'null', '[DONE', 'data: '),
      ...['choices', 'usage', 'cost', 'model'].map((key) => fc.json().map((json) => `{"${key}":${json}}`)),
    )
    await fc.assert(
      fc.asyncProperty(replies, odd, fc.nat(6), async (reply, odd, place) => {
        const { forwarded, withheld } = await read(toBytes([...reply.toSpliced(place, 0, odd), FINISH]), 64)
        expect([...forwarded, ...withheld].filter((data) => data !== odd)).toEqual([...reply, FINISH])
      }),
      RUNS,
    )
  })
})
