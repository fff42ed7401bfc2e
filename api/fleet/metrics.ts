import { Gauge, Registry } from 'prom-client'
import { countOpenChildren } from '../../db/stats/count-receipts.ts'
import { readQuota } from '../../db/stats/read-quota.ts'
import { listOpenDispatches, readDispatchStats, readProfileStats } from '../../db/stats/read-stats.ts'
import type { QuotaView } from '../../shared/contracts/fleet.ts'
import type { Figures } from '../../shared/contracts/stats.ts'
import { describeLane } from '../../shared/lanes/describe.ts'
import type { ApiContext, App } from '../http/context.ts'
import { route } from '../http/route.ts'

/** Each adds time series, so only the latest open dispatches are shown. */
const DISPATCHES_SHOWN = 50
const WAVES_SHOWN = 50

const FIGURES = [
  ['attempts', 'attempts', 'Attempts begun'],
  ['retries', 'retries', "Attempts that were not a child's first"],
  ['success_ratio', 'successRate', 'The share of the attempts with a verdict that were accepted'],
  ['waited_seconds', 'waitedSeconds', 'Time from being ready to having a lease, in all'],
  ['ran_seconds', 'ranSeconds', 'Time under a lease, in all'],
  ['utilisation', 'utilisation', "Time under a lease, as a share of what the dispatch's concurrency allowed"],
] as const

type Sample = [labels: Record<string, string>, value: number]
type Member = [labels: Record<string, string>, figures: Figures & { utilisation?: number }]

function utilisationOf(quota: readonly QuotaView[]): number {
  const { used = 0, limit = 0 } = quota.find(({ resource }) => resource === 'fleet_concurrency') ?? {}
  const slots = quota.reduce((sum, each) => sum + (each.resource === 'host_slots' ? each.limit : 0), 0)
  return used === 0 ? 0 : used / Math.max(used, Math.min(limit, slots))
}

/** Each figure is the whole fleet's and is read afresh, so any API instance gives the same. */
export function metricsRoute(app: App, { store, config }: ApiContext): void {
  route(app, 'GET /metrics', {
    summary: 'Prometheus metrics',
    returns: 'text/plain',
    handle: async ({ c }) => {
      const [children, quota, board, profiles, open] = await Promise.all([
        countOpenChildren(store.db),
        readQuota(store.db, config),
        store.board.read(),
        readProfileStats(store.db, config),
        listOpenDispatches(store.db, DISPATCHES_SHOWN),
      ])
      const stats = await Promise.all(
        open.map(async (row) => ({ dispatch: row.id, ...(await readDispatchStats(store.db, row)) })),
      )
      const lanes = config.lanes.map((lane) => describeLane(board, lane, store.board.now()))
      const registry = new Registry()
      function publish(name: string, help: string, samples: Sample[]): void {
        const labelNames = Object.keys(samples[0]?.[0] ?? {})
        const gauge = new Gauge({ name: `oxfleet_${name}`, help, labelNames, registers: [registry] })
        if (samples.length === 0) registry.removeSingleMetric(`oxfleet_${name}`)
        for (const [labels, value] of samples) gauge.set(labels, value)
      }
      const ofQuota = (field: 'used' | 'limit') =>
        quota.map((each): Sample => [{ resource: each.resource, scope: each.scope ?? '' }, each[field]])
      const counts = children.map(({ state, n }): Sample => [{ state }, n])
      publish('children', 'Children of open dispatches', counts)
      publish('quota_used', 'How much of a quota is in use', ofQuota('used'))
      publish('quota_limit', 'The size of a quota', ofQuota('limit'))
      const ofLanes = (field: 'inFlight' | 'waiting') =>
        lanes.map((lane): Sample => [{ lane: lane.name }, lane[field]])
      const states = lanes.map(({ name, state }): Sample => [{ lane: name, state }, 1])
      publish('lane_state', 'The state that a lane is in', states)
      publish('lane_in_flight', 'Requests under way', ofLanes('inFlight'))
      publish('lane_waiting', 'Requests that wait', ofLanes('waiting'))
      const groups: Record<string, Member[]> = {
        profile: profiles.map((profile) => [{ profile: profile.name }, profile]),
        dispatch: stats.map(({ dispatch, total }) => [{ dispatch }, total]),
        wave: stats.flatMap(({ dispatch, waves }) =>
          waves
            .slice(0, WAVES_SHOWN)
            .map((figures): Member => [{ dispatch, wave: String(figures.wave) }, figures]),
        ),
      }
      for (const [group, members] of Object.entries(groups)) {
        for (const [name, key, help] of FIGURES) {
          const samples = members.flatMap(([labels, figures]): Sample[] => {
            const value = figures[key]
            return typeof value === 'number' ? [[labels, value]] : []
          })
          publish(`${group}_${name}`, help, samples)
        }
      }
      publish(
        'fleet_utilisation',
        'The share of the leases that hosts and fleetConcurrency allow that is in use',
        [[{}, utilisationOf(quota)]],
      )
      return c.text(await registry.metrics(), 200, { 'content-type': registry.contentType })
    },
  })
}
