import { z } from 'zod'
import { listWatches } from '../../db/forges/read-watches.ts'
import { findResults } from '../../db/landings/results.ts'
import { readReportFacts } from '../../db/stats/read-report.ts'
import { listFailures, readDispatchStats, readProfileStats } from '../../db/stats/read-stats.ts'
import { getDispatchRow } from '../../db/store/rows.ts'
import { pageOf, pageRequest } from '../../shared/contracts/http.ts'
import { report } from '../../shared/contracts/report.ts'
import { dispatchStats, failureView, profileView } from '../../shared/contracts/stats.ts'
import type { ApiContext, App } from '../http/context.ts'
import { route } from '../http/route.ts'
import { noteMergedByHand } from '../landing/merged-by-hand.ts'
import { buildReport } from './build-report.ts'

export function statsRoutes(app: App, api: ApiContext): void {
  const {
    store: { db },
    config,
  } = api
  route(app, 'GET /chat/dispatches/:id/stats', {
    summary: 'Times, success rate, retries and utilisation, by wave and by profile',
    returns: dispatchStats,
    handle: async ({ id }) => readDispatchStats(db, await getDispatchRow(db, id)),
  })

  route(app, 'GET /fleet/profiles', {
    summary: 'The profiles, and how they have done',
    returns: pageOf(profileView),
    handle: async () => ({ items: await readProfileStats(db, config), next: null }),
  })

  route(app, 'GET /fleet/failures', {
    summary:
      "The latest children whose retries are spent and that nobody has resumed, with each attempt's cause",
    query: pageRequest.pick({ limit: true }),
    returns: pageOf(failureView),
    handle: async ({ query }) => ({ items: await listFailures(db, query.limit), next: null }),
  })

  route(app, 'GET /fleet/report', {
    summary: 'What is ready, what needs an answer and what failed',
    query: z.object({ since: z.iso.datetime({ offset: true }).optional() }),
    returns: report,
    handle: async ({ query }) => {
      const read = async () =>
        buildReport(
          await readReportFacts(db, new Date(query.since ?? Date.now() - 12 * 3_600_000)),
          await listWatches(db, config),
        )
      const report = await read()
      const ids = report.ready.map(({ id }) => id)
      const results = await noteMergedByHand(api, await findResults(db, config, { ids }))
      return results.some(({ landing }) => landing === 'landed') ? read() : report
    },
  })
}
