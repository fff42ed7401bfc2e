import { learn } from '../../../api/gateway/learn.ts'
import { readLimits, readWait } from '../../../api/gateway/read-limits.ts'
import { resolveConfig } from '../../../cli/input/resolve-config.ts'
import { routesFor } from '../../../shared/config/routes.ts'
import { emptyBoard } from '../../../shared/lanes/board.ts'
import { grant } from '../../../shared/lanes/grant.ts'
import { seeded } from '../../chaos/random.ts'
import { rateLimit } from '../../support/limiters.ts'

export const START = Date.parse('2030-01-01T12:00:17.300Z')
export const PATIENCE_MS = 120_000

export function routesOf(lanes, more = {}) {
  const models = { m: { inputUsdPerMTok: 0, outputUsdPerMTok: 0 } }
  const whole = lanes.map((lane, n) => ({
    name: `lane${n}`,
    baseUrl: 'http://127.0.0.1/v1',
    models,
    ...lane,
  }))
  return routesFor(resolveConfig({ model: 'm', lanes: whole, ...more }, {}), 'm')
}

/**
 * Runs the lanes' rules on a fake clock: `clients` callers loop for `seconds` against providers that enforce `limits`.
 * Requests take up to `jitterMs` to arrive, so they pass one another, and a reply's headers come after `replyMs`.
 */
export function simulate(
  limits,
  { seconds, clients = 64, jitterMs = 10, replyMs = 20, seed = 1, ...options },
) {
  const { tokens = () => 1000, caps = undefined } = options
  const random = seeded(seed, 'lanes').next
  const routes = routesOf(limits.map(() => ({ limits: caps })))
  const providers = limits.map((limit) => (typeof limit === 'function' ? limit : rateLimit(limit)))
  const board = emptyBoard()
  const [timers, waiting, served, throttled] = [[], [], [], []]
  let [now, wakeAt] = [START, START]

  const after = (ms, run) =>
    timers.splice(timers.findLastIndex(({ at }) => at <= now + ms) + 1, 0, { at: now + ms, run })
  const report = (ticket, what) =>
    learn(board, ticket, what, { now, random: random(), patienceMs: PATIENCE_MS })
  function call() {
    const used = tokens(random)
    const size = { inputTokens: used * 0.7, maxOutputTokens: 4000 }
    waiting.push({ routes, size, used, arrivedAt: now, turn: now, notBefore: new Map(), isAttended: false })
  }
  function arrive(waiter, ticket) {
    const { isAllowed, headers } = providers[routes.indexOf(ticket.route)](waiter.used, now)
    ;(isAllowed ? served : throttled).push({ at: now, lane: ticket.route.lane.name, tokens: waiter.used })
    after((isAllowed ? replyMs : 1) + random() * jitterMs, () => {
      const readings = readLimits(headers, now)
      if (isAllowed) {
        report(ticket, { kind: 'accepted', readings })
        report(ticket, { kind: 'served', tokens: waiter.used })
        return call()
      }
      const failure = {
        fault: 'throttled',
        message: '',
        waitMs: readWait(headers, '', now),
        isMidReply: false,
      }
      report(ticket, { kind: 'failed', failure, readings })
      waiter.notBefore.set(ticket.route.key, now + Math.min(Math.max(failure.waitMs ?? 0, 50), 5000))
      waiting.unshift(waiter)
    })
  }

  for (let n = 0; n < clients; n++) call()
  while (now < START + seconds * 1000) {
    while (timers[0]?.at <= now) timers.shift().run()
    const pass = grant(board, waiting, { now, patienceMs: PATIENCE_MS, instance: 'one', inFlight: new Map() })
    for (const [waiter, answer] of pass.answers) {
      if (answer.kind !== 'go') continue
      waiting.splice(waiting.indexOf(waiter), 1)
      after(1 + random() * jitterMs, () => arrive(waiter, answer.ticket))
    }
    wakeAt = Math.min(pass.wakeAt, now + 1000)
    now = Math.max(now + 1, Math.ceil(Math.min(wakeAt, timers[0]?.at ?? wakeAt)))
  }

  const capacity = limits.reduce((sum, { limit, windowMs }) => sum + (limit * seconds * 1000) / windowMs, 0)
  const used =
    limits[0].unit === 'tokens' ? served.reduce((sum, { tokens }) => sum + tokens, 0) : served.length
  return {
    board,
    now,
    routes,
    served,
    throttled,
    share: used / capacity,
    per100: (100 * throttled.length) / served.length,
  }
}
