/**
 * Rate limits as providers enforce them. Each is `(amount, now) => { isAllowed, remaining, resetMs, retryMs }`:
 * `resetMs` is what such a provider's reset header says, and `retryMs` is the time until the amount would fit.
 */
export const LIMITERS = {
  /** Refills all the time, and reports when it will be full, as OpenAI does. */
  bucket(limit, windowMs) {
    const perMs = limit / windowMs
    let [level, at] = [limit, undefined]
    return (amount, now) => {
      level = Math.min(limit, level + (now - (at ?? now)) * perMs)
      at = now
      const isAllowed = level >= amount
      if (isAllowed) level -= amount
      return {
        isAllowed,
        remaining: level,
        resetMs: (limit - level) / perMs,
        retryMs: (amount - level) / perMs,
      }
    }
  },

  /** Starts afresh at each multiple of the window. */
  fixed(limit, windowMs) {
    let [used, endsAt] = [0, 0]
    return (amount, now) => {
      if (now >= endsAt) [used, endsAt] = [0, (Math.floor(now / windowMs) + 1) * windowMs]
      const isAllowed = used + amount <= limit
      if (isAllowed) used += amount
      return { isAllowed, remaining: limit - used, resetMs: endsAt - now, retryMs: endsAt - now }
    }
  },

  /** Counts the last window, and reports when the oldest request in it will leave. */
  sliding(limit, windowMs) {
    const log = []
    let used = 0
    return (amount, now) => {
      while (log.length > 0 && log[0].at <= now - windowMs) used -= log.shift().amount
      const isAllowed = used + amount <= limit
      if (isAllowed) log.push({ at: now, amount })
      if (isAllowed) used += amount
      const resetMs = (log[0]?.at ?? now) + windowMs - now
      return { isAllowed, remaining: limit - used, resetMs, retryMs: resetMs }
    }
  },
}

const RESETS = {
  duration: (ms) =>
    ms < 1000 ? `${Math.ceil(ms)}ms` : `${Math.floor(ms / 60_000)}m${((ms % 60_000) / 1000).toFixed(3)}s`,
  seconds: (ms) => String(Math.ceil(ms / 1000)),
  epochMs: (ms, now) => String(Math.ceil(now + ms)),
  epochSeconds: (ms, now) => String(Math.ceil((now + ms) / 1000)),
}

/**
 * A provider's limit: `(tokens, now) => { isAllowed, headers }`. `reset` names the format of its limit headers, and
 * without it there are none.
 */
export function rateLimit({
  shape,
  limit,
  windowMs,
  unit = 'requests',
  reset = undefined,
  retryAfter = true,
}) {
  const take = LIMITERS[shape](limit, windowMs)
  return (tokens, now) => {
    const { isAllowed, remaining, resetMs, retryMs } = take(unit === 'tokens' ? tokens : 1, now)
    const headers = {
      ...(reset && {
        [`x-ratelimit-limit-${unit}`]: String(limit),
        [`x-ratelimit-remaining-${unit}`]: String(Math.floor(remaining)),
        [`x-ratelimit-reset-${unit}`]: RESETS[reset](resetMs, now),
      }),
      ...(!isAllowed && retryAfter && { 'retry-after': RESETS.seconds(retryMs) }),
    }
    return { isAllowed, headers }
  }
}
