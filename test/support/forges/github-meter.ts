import { refusal } from './fake-server.ts'

/**
 * GitHub's rate limits, on a clock that runs `speed` times as fast as ours: 5,000 requests an hour, of which 304s are
 * free; 900 points a minute on each route; and 80 writes a minute and 500 an hour, sent one at a time.
 */
export function makeMeter({ speed, requestsPerHour = 5000 }) {
  const [minute, hour] = [60_000 / speed, 3_600_000 / speed]
  const log = []
  const meter = { refused: [], free: 0, counted: 0, writes: 0, fullestHour: 0, take }
  let [used, resetAt, writing] = [0, 0, 0]

  function take(route, isWrite) {
    const now = Date.now()
    if (now >= resetAt) [used, resetAt] = [0, Math.ceil((now + hour) / 1000) * 1000]
    const within = (ms) => log.filter(({ at }) => now - at < ms)
    const writes = (ms) => within(ms).filter(({ isWrite }) => isWrite).length
    const points = within(minute).reduce(
      (sum, call) => sum + (call.route !== route ? 0 : call.isWrite ? 5 : 1),
      0,
    )
    const headers = () => ({
      'x-ratelimit-limit': requestsPerHour,
      'x-ratelimit-remaining': requestsPerHour - used,
      'x-ratelimit-reset': resetAt / 1000,
    })
    function refuse(why, message, more) {
      meter.refused.push(`${why}: ${route}`)
      throw { ...refusal(403, message), headers: { ...headers(), ...more } }
    }
    if (used >= requestsPerHour) refuse('primary', 'API rate limit exceeded for user ID 1.')
    const isTooMany =
      points >= 900 || (isWrite && (writing > 0 || writes(minute) >= 80 || writes(hour) >= 500))
    if (isTooMany)
      refuse('secondary', 'You have exceeded a secondary rate limit.', {
        'retry-after': Math.ceil(minute / 1000),
      })

    log.push({ at: now, route, isWrite })
    writing += Number(isWrite)
    meter.writes += Number(isWrite)
    meter.fullestHour = Math.max(meter.fullestHour, writes(hour))
    /** Call it with the answer's status. */
    return (status) => {
      writing -= Number(isWrite)
      used += Number(status !== 304)
      meter[status === 304 ? 'free' : 'counted'] += 1
      return headers()
    }
  }
  return meter
}
