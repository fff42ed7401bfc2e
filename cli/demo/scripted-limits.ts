export interface Verdict {
  status: 200 | 429 | 503
  headers: Record<string, string>
}

/** Each scripted lane is stingy in a way of its own, as real providers are, so that the sample's work has to move. */
export const SCRIPTED_LIMITS: Record<string, () => (now: number) => Verdict> = {
  /** Four requests at once and then one a second, all stated in its headers. */
  'scripted-metered'() {
    const [limit, refillMs] = [4, 1000]
    let fullAt = 0
    return (now) => {
      const hasRoom = fullAt - now <= (limit - 1) * refillMs
      if (hasRoom) fullAt = Math.max(fullAt, now) + refillMs
      const headers = {
        'x-ratelimit-limit-requests': String(limit),
        'x-ratelimit-remaining-requests': String(Math.floor(limit - (fullAt - now) / refillMs)),
        'x-ratelimit-reset-requests': `${fullAt - now}ms`,
      }
      return { status: hasRoom ? 200 : 429, headers }
    }
  },

  /** Six requests in three seconds, and not a word about it until the 429. */
  'scripted-silent'() {
    let [used, endsAt] = [0, 0]
    return (now): Verdict => {
      if (now >= endsAt) [used, endsAt] = [0, now + 3000]
      used += 1
      if (used <= 6) return { status: 200, headers: {} }
      return { status: 429, headers: { 'retry-after': String(Math.ceil((endsAt - now) / 1000)) } }
    }
  },

  /** No limit, but every fourth request finds it overloaded. */
  'scripted-flaky'() {
    let requests = 0
    return () => ({ status: ++requests % 4 === 0 ? 503 : 200, headers: {} })
  },
}
