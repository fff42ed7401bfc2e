import { Gauge, Registry } from 'prom-client'
import { countOpenChildren, readQuota } from '../../db/hosts/read-quota.ts'
import { describeLane } from '../../shared/lanes/describe.ts'
import type { ApiContext, App } from '../api-context.ts'
import { route } from '../http/route.ts'

/** Each figure is the whole fleet's and is read afresh, so any API instance gives the same. */
export function metricsRoute(app: App, { store, config }: ApiContext): void {
  route(app, 'GET /metrics', { summary: 'Prometheus metrics', returns: 'text/plain' }, async ({ c }) => {
    const [children, quota, board] = await Promise.all([
      countOpenChildren(store.db),
      readQuota(store.db, config),
      store.board.read(),
    ])
    const lanes = config.lanes.map((lane) => describeLane(board, lane, store.board.now()))
    const registry = new Registry()
    function publish(name: string, help: string, samples: [Record<string, string>, number][]): void {
      const labelNames = Object.keys(samples[0]?.[0] ?? {})
      const gauge = new Gauge({ name: `oxfleet_${name}`, help, labelNames, registers: [registry] })
      if (samples.length === 0) registry.removeSingleMetric(`oxfleet_${name}`)
      for (const [labels, value] of samples) gauge.set(labels, value)
    }
    const ofQuota = (field: 'used' | 'limit') =>
      quota.map((each): [Record<string, string>, number] => [
        { resource: each.resource, scope: each.scope ?? '' },
        each[field],
      ])
    publish(
      'children',
      'Children of open dispatches',
      children.map(({ state, n }) => [{ state }, n]),
    )
    publish('quota_used', 'How much of a quota is in use', ofQuota('used'))
    publish('quota_limit', 'The size of a quota', ofQuota('limit'))
    publish(
      'lane_state',
      'The state that a lane is in',
      lanes.map(({ name, state }) => [{ lane: name, state }, 1]),
    )
    publish(
      'lane_in_flight',
      'Requests under way',
      lanes.map(({ name, inFlight }) => [{ lane: name }, inFlight]),
    )
    publish(
      'lane_waiting',
      'Requests that wait',
      lanes.map(({ name, waiting }) => [{ lane: name }, waiting]),
    )
    return c.text(await registry.metrics(), 200, { 'content-type': registry.contentType })
  })
}
