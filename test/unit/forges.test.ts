import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { resolveConfig } from '../../cli/input/resolve-config.ts'
import { locate } from '../../shared/config/repositories.ts'
import { findNamedBlockers } from '../../shared/forges/backlog.ts'
import { readCommand } from '../../shared/forges/commands.ts'
import { pauseAskedBy, waitForWrite } from '../../shared/forges/transport/allowance.ts'
import { findRetryTime } from '../../shared/forges/watch-rules.ts'
import { defuse, scrub, withoutClosingWords } from '../../shared/text/safe-text.ts'
import { fence } from '../../shared/text/text.ts'
import { isWithin, readHours } from '../../shared/units/calendar.ts'

describe("a repository's forge", () => {
  const forges = [
    { kind: 'github' },
    { kind: 'github', url: 'https://acme.ghe.com/' },
    { kind: 'github', url: 'https://hub.example.com/api/v3' },
    { kind: 'gitea', url: 'https://example.com:3000/git' },
  ]
  const find = (address) => locate(resolveConfig({ forges }, {}), address)

  it.each([
    ['https://github.com/Acme/Mono.git', 'https://api.github.com', 'https://github.com/acme/mono'],
    ['git@github.com:acme/mono.js', 'https://api.github.com', 'https://github.com/acme/mono.js'],
    ['https://me:secret@acme.ghe.com/a/b/', 'https://api.acme.ghe.com', 'https://acme.ghe.com/a/b'],
    [
      'ssh://git@hub.example.com:2222/a/b.git',
      'https://hub.example.com/api/v3',
      'https://hub.example.com/a/b',
    ],
    [
      'https://example.com:3000/git/a/b',
      'https://example.com:3000/git/api/v1',
      'https://example.com:3000/git/a/b',
    ],
  ])('is found for %s', (address, apiUrl, key) => {
    expect(find(address)).toMatchObject({ key, forge: { apiUrl } })
  })

  it.each([
    '/srv/a/b',
    'http://github.com/a/b',
    'https://github.com.example.com/a/b',
    'https://github.com/a',
    'https://example.com:3000/a/b',
  ])('is none for %s', (address) => {
    expect(find(address)).toBeUndefined()
  })
})

it.each([
  ['Depends on #12', [12]],
  ['blocked by: #1, #2 and #3. See also #4', [1, 2, 3]],
  ['**Depends on:**\r\n- [ ] #5\r\n- [x] #6\r\n\r\nLike #7', [5, 6]],
  ['<!-- e.g. depends on #1 -->\n```\nblocked by #2\n```\nThis depends on the weather, #3', []],
  ['Depends on other/repo#9', []],
  ['Blocked by:\n- #1 the parser, as in #7\n- [ ] #2 the lexer\n\n- #3', [1, 2]],
])('reads the blockers of %j', (body, numbers) => {
  expect(findNamedBlockers(body)).toEqual(numbers)
})

describe('rate limits', () => {
  it('let no window hold more writes than it may', () => {
    const limits = fc.array(
      fc.record({ writes: fc.integer({ min: 1, max: 6 }), seconds: fc.integer({ min: 1, max: 20 }) }),
      { maxLength: 3 },
    )
    const property = fc.property(limits, fc.array(fc.nat(3000), { maxLength: 40 }), (limits, gaps) => {
      const times = []
      for (const gap of gaps) {
        const now = (times[0] ?? 0) + gap
        times.unshift(
          now +
            waitForWrite(
              times.map((time) => now - time),
              limits,
            ),
        )
      }
      return limits.every(({ writes, seconds }) =>
        times.slice(writes).every((time, n) => times[n] - time >= seconds * 1000),
      )
    })
    fc.assert(property, { seed: 6 })
  })

  it("are told from refusals, and waited out by the forge's own clock", () => {
    const pause = (status, headers, message = '', strikes = 0) =>
      pauseAskedBy({ status, headers, message }, strikes, 0)
    const spent = {
      'x-ratelimit-remaining': '0',
      'x-ratelimit-reset': '1090',
      date: new Date(1_000_000).toUTCString(),
    }
    expect(pause(403, { ...spent, 'retry-after': '7' })).toBe(7000)
    expect(pause(403, spent)).toBe(90_000)
    expect(pause(429, { 'retry-after': '0' })).toBe(1000)
    expect(
      [0, 2].map((strikes) => pause(403, {}, 'You have exceeded a secondary rate limit', strikes)),
    ).toEqual([60_000, 240_000])
    expect(
      pause(403, { 'x-ratelimit-remaining': '9' }, 'Resource not accessible by integration'),
    ).toBeUndefined()
  })
})

describe("a model's text on a forge", () => {
  it('reads the same, but can mention, close, link and embed nothing', () => {
    const pieces = [
      '@',
      '#',
      '!',
      '12',
      'octo',
      'fixes ',
      'GH-',
      'a/b',
      'https://x/issues/3',
      '<',
      'img',
      '&',
      '#64;',
      '[',
      ']',
      '(',
      ' ',
      '\n',
    ]
    const property = fc.property(fc.array(fc.constantFrom(...pieces)), (parts) => {
      const safe = defuse(parts.join(''))
      expect(safe.replaceAll('\u200b', '')).toBe(parts.join(''))
      expect(safe).not.toMatch(/@\w|[#!]\d|GH-\d|:\/\/|<\w|&#|\]\(|!\[/)
    })
    fc.assert(property, { seed: 6, numRuns: 500 })
    expect(withoutClosingWords('Fix #1, resolves a/b#2, like #3').match(/#\d/g)).toEqual(['#3'])
    expect(fence('a ```` b')).toBe('`````text\na ```` b\n`````')
  })

  it('holds no secret in an encoded form either', () => {
    const secret = 'hunter2/hunter2'
    expect(scrub(`${btoa(secret)} ${encodeURIComponent(secret)}`, [secret])).toBe('[hidden] [hidden]')
  })

  it('holds no secret and no path of this machine', () => {
    const text =
      'Edited /workspace/src/a.ts with hunter2hunter2, NPM_TOKEN="x y" /home/me/.npmrc, ~/bin/x and https://u:p@host/home/page for /api/users'
    expect(scrub(text, ['hunter2hunter2'])).toBe(
      'Edited ./src/a.ts with [hidden], NPM_TOKEN=[hidden] [path] [path] and https://host/home/page for /api/users',
    )
  })
})

it.each([
  ['/oxfleet stop', 'stop', ''],
  ['  /Oxfleet: Stop, please!\r\nIt is wrong.', 'stop', ''],
  ['/oxfleet stop using var', 'say', 'stop using var'],
  ['/oxfleet land it', 'land', ''],
  ['/oxfleet landing pages too', 'say', 'landing pages too'],
  ['/oxfleet retry', 'retry', ''],
  ['/oxfleet retry: smaller steps', 'retry', 'smaller steps'],
  ['/oxfleet retry the request on a 503', 'say', 'retry the request on a 503'],
  ['/oxfleet\nWhy?', 'say', 'Why?'],
  ['/oxfleet land\nonly after the rename', 'land', 'only after the rename'],
  ['/oxfleet.yaml is wrong'],
  ['> /oxfleet stop'],
])('reads the comment %j', (body, verb, text) => {
  expect(readCommand(body)).toEqual(verb && { verb, text })
})

it("keeps a watch's hours, also over midnight and in another zone", () => {
  const at = (hours, time) => isWithin(hours, Date.parse(`2026-07-01T${time}Z`))
  expect(['21:59', '22:00', '05:59', '06:00'].map((time) => at('22:00-06:00 UTC', time))).toEqual([
    false,
    true,
    true,
    false,
  ])
  expect(['06:59', '07:00'].map((time) => at('9-17 Europe/Oslo', time))).toEqual([false, true])
  expect(['9-9', '25-3', '9-17 Mars/Base', 'nights'].map(readHours)).toEqual(Array(4).fill(undefined))
})

it('has a watch wait longer after each round that went wrong', () => {
  const [good, empty, broken] = [{ hasChildren: true }, {}, { error: {} }].map((round) => ({
    finishedAt: new Date(0),
    ...round,
  }))
  const waits = [[], [good, broken], [empty], [broken, good], [broken, broken], Array(11).fill(broken)].map(
    (rounds) => findRetryTime(rounds, 1)?.getTime(),
  )
  expect(waits).toEqual([undefined, undefined, 1, 10, 20, 720])
})
