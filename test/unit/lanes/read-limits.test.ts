import { describe, expect, it } from 'vitest'
import { readLimits, readReset, readWait } from '../../../api/gateway/read-limits.ts'

const NOW = Date.parse('2026-12-25T09:59:30Z')

describe('a reset', () => {
  it.each([
    ['2026-12-25T10:00:00Z', 30_000],
    ['2026-12-25T11:00:00+01:00', 30_000],
    ['Fri, 25 Dec 2026 10:00:00 GMT', 30_000],
    ['6m0s', 360_000],
    ['2m59.56s', 179_560],
    ['1h2m', 3_720_000],
    ['500ms', 500],
    ['7.66', 7660],
    ['33011.5', 33_011_500],
    ['0', 0],
    [String(NOW / 1000 + 30), 30_000],
    [String(NOW + 1500), 1500],
    [String(NOW - 5000), 0],
  ])('of %s is %d ms away', (text, ms) => {
    expect(readReset(text, NOW)).toBeCloseTo(ms)
  })

  it.each(['-1', '', 'soon', 'soon 2026', '2026-13-45T99:00:00Z', '1e9', '999999999', '5 apples', undefined])(
    'of %j is unknown',
    (text) => {
      expect(readReset(text, NOW)).toBeUndefined()
    },
  )
})

it('takes the wait from the finest header, or else from the message', () => {
  expect(readWait({ 'retry-after-ms': '120', 'retry-after': '1' }, '', NOW)).toBe(120)
  expect(readWait({ 'retry-after': '7' }, 'Please try again in 20s.', NOW)).toBe(7000)
  expect(readWait({}, 'You exceeded your quota. Please retry in 59.5s.', NOW)).toBe(59_500)
  expect(readWait({}, 'Please retry after 6 seconds.', NOW)).toBe(6000)
  expect(readWait({ 'retry-after': '-1' }, 'Limit 2026 reached', NOW)).toBeUndefined()
})

const three = (name, limit, remaining, reset) => ({
  [`x-ratelimit-limit${name}`]: limit,
  [`x-ratelimit-remaining${name}`]: remaining,
  [`x-ratelimit-reset${name}`]: reset,
})

describe('limit headers', () => {
  it.each([
    [
      'OpenAI',
      { ...three('-requests', '60', '59', '1s'), ...three('-project-tokens', '9000', '8000', '6m0s') },
      [
        { unit: 'requests', limit: 60, remaining: 59, resetMs: 1000, windowMs: undefined, isAbsolute: false },
        { unit: 'tokens', limit: 9000, remaining: 8000, resetMs: 360_000 },
      ],
    ],
    [
      'OpenRouter',
      three('', '20', '0', String(NOW + 30_000)),
      [{ unit: 'requests', limit: 20, remaining: 0, resetMs: 30_000, isAbsolute: true }],
    ],
    [
      'Cerebras',
      {
        ...three('-requests-day', '14400', '9', '33011.5'),
        ...three('-tokens-minute', '60000', '5', '11.25'),
      },
      [
        { unit: 'requests', windowMs: 86_400_000, resetMs: 33_011_500 },
        { unit: 'tokens', windowMs: 60_000, resetMs: 11_250 },
      ],
    ],
    [
      'Nous',
      three('-tokens-1h', '800', '7', '90'),
      [{ unit: 'tokens', windowMs: 3_600_000, resetMs: 90_000 }],
    ],
    [
      'Anthropic',
      {
        'anthropic-ratelimit-input-tokens-limit': '30000',
        'anthropic-ratelimit-input-tokens-remaining': '12000',
        'anthropic-ratelimit-input-tokens-reset': '2026-12-25T10:00:00Z',
      },
      [{ unit: 'tokens', limit: 30_000, remaining: 12_000, resetMs: 30_000 }],
    ],
    [
      'Azure',
      { ...three('-requests', '-1', '-1', '0'), ...three('-tokens', '100', '4', '-1') },
      [{ resetMs: undefined }],
    ],
    [
      'the IETF draft',
      {
        'ratelimit-policy': '"minute";q=20;w=60, "bytes";q=5;qu="content-bytes"',
        ratelimit: '"minute";r=3;t=12, "bytes";r=1, "broken";r=x',
      },
      [{ unit: 'requests', limit: 20, remaining: 3, resetMs: 12_000, windowMs: 60_000 }],
    ],
  ])('are read as %s sends them', (_, headers, readings) => {
    expect(readLimits(headers, NOW)).toMatchObject(readings)
  })
})
