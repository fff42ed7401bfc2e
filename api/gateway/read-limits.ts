import type { Reading } from '../../shared/lanes/gauge.ts'

export type Headers = Record<string, string | string[] | undefined>

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 }
const DURATION_PART = /(\d+(?:\.\d+)?)(ms|s|m|h|d)/g
const DURATION = `(?:${DURATION_PART.source})+`
const IS_DURATION = new RegExp(`^${DURATION}$`)
/** No provider's limit takes longer than a month to reset. */
const LONGEST_MS = 32 * 86_400_000

/** The time until a reset, which may be given as a duration, a number of seconds, an epoch time or a date. */
export function readReset(given: string | undefined, now: number): number | undefined {
  const text = given?.trim() ?? ''
  let ms = Number.NaN
  if (/^\d+(\.\d+)?$/.test(text)) {
    const n = Number(text)
    ms = n > 1e12 ? n - now : n > 1e9 ? n * 1000 - now : n * 1000
  } else if (IS_DURATION.test(text)) {
    const parts = [...text.matchAll(DURATION_PART)]
    ms = parts.reduce((sum, [, n, unit = '']) => sum + Number(n) * (UNIT_MS[unit] ?? 0), 0)
  } else if (/^\d{4}-\d\d-\d\dT|^[A-Z][a-z]+, \d/.test(text)) {
    // `Date.parse` finds a date in almost anything, so it sees only what looks like one.
    ms = Date.parse(text) - now
  }
  return ms < LONGEST_MS ? Math.max(0, ms) : undefined
}

const RETRY_IN = new RegExp(`(?:retry|try again) (?:in|after) (${DURATION}|\\d+(?= seconds?))`, 'i')

/** How long a refusal says to wait. Gemini says so only in its message. */
export function readWait(headers: Headers, message: string, now: number): number | undefined {
  return (
    readReset(`${headers['retry-after-ms']}ms`, now) ??
    readReset(headers['retry-after']?.toString(), now) ??
    readReset(RETRY_IN.exec(message)?.[1], now)
  )
}

type Fields = Partial<Record<string, string>>

/** Every limit that the headers state in full. */
export function readLimits(headers: Headers, now: number): Reading[] {
  const groups = new Map<string, Fields>(readIetfPolicies(headers))
  for (const [header, value] of Object.entries(headers)) {
    if (!header.includes('ratelimit-')) continue
    const { field, name = '' } =
      (
        /^(?:x-)?ratelimit-(?<field>limit|remaining|reset)(?:-(?<name>.+))?$/.exec(header) ??
        /^anthropic-ratelimit-(?<name>.+)-(?<field>limit|remaining|reset)$/.exec(header)
      )?.groups ?? {}
    // How much a request will put out is not known before it is sent.
    if (field && !name.includes('output')) groups.set(name, { ...groups.get(name), [field]: String(value) })
  }
  return [...groups].flatMap(([name, { limit, remaining, reset, window }]) => {
    // Azure sends -1 for what it does not know.
    if (!/^[1-9]\d{0,14}$/.test(limit ?? '') || !/^\d{1,15}(\.\d+)?$/.test(remaining ?? '')) return []
    const isFine = /\.\d|ms$|^\d{13}$/.test(reset ?? '')
    return {
      name,
      unit: name.includes('token') ? 'tokens' : 'requests',
      limit: Number(limit),
      remaining: Math.floor(Number(remaining)),
      resetMs: readReset(reset, now),
      isAbsolute: readReset(reset, now) !== readReset(reset, now - 60_000),
      roundingMs: isFine ? 0 : 1000,
      windowMs: readReset(window, now) || windowIn(name),
    }
  })
}

function windowIn(name: string): number | undefined {
  const [, word] = /-(second|minute|hour|day|\d+[smhd])$/.exec(name) ?? []
  return (word && readReset(/^\d/.test(word) ? word : `1${word[0]}`, 0)) || undefined
}

/** `RateLimit-Policy: "minute";q=20;w=60` and `RateLimit: "minute";r=3;t=12`. */
function readIetfPolicies(headers: Headers): [string, Fields][] {
  if (!headers.ratelimit) return []
  const items = (header: string) =>
    String(headers[header] ?? '')
      .split(',')
      .map((item): [string, Fields] => {
        const [name = '', ...parameters] = item.replaceAll('"', '').split(';')
        return [name.trim(), Object.fromEntries(parameters.map((text) => text.trim().split('=')))]
      })
  const policies = new Map(items('ratelimit-policy'))
  return items('ratelimit').flatMap(([name, { r, t }]): [string, Fields][] => {
    const { q, w, qu = 'requests' } = policies.get(name) ?? {}
    return qu === 'requests' ? [[`policy ${name}`, { limit: q, remaining: r, reset: t, window: w }]] : []
  })
}
