import { z } from 'zod'
import { readReportFacts } from '../../db/stats/read-report.ts'
import { listFailures, readDispatchStats, readProfileStats } from '../../db/stats/read-stats.ts'
import { getDispatchRow } from '../../db/store/rows.ts'
import { pageOf, pageRequest } from '../../shared/contracts/http.ts'
import { report } from '../../shared/contracts/report.ts'
import { dispatchStats, failureView, profileView } from '../../shared/contracts/stats.ts'
import type { ApiContext, App } from '../http/context.ts'
import { route } from '../http/route.ts'
import { buildReport } from './build-report.ts'

export function statsRoutes(app: App, { store: { db }, config }: ApiContext): void {
  route(
    app,
    'GET /chat/dispatches/:id/stats',
    {
      summary: 'Times, success rate, retries and utilisation, by wave and by profile',
      returns: dispatchStats,
    },
    async ({ id }) => readDispatchStats(db, await getDispatchRow(db, id)),
  )

  route(
    app,
    'GET /fleet/profiles',
    { summary: 'The profiles, and how they have done', returns: pageOf(profileView) },
    async () => ({ items: await readProfileStats(db, config), next: null }),
  )

  route(
    app,
    'GET /fleet/failures',
    {
      summary:
        "The latest children whose retries are spent and that nobody has resumed, with each attempt's cause",
      query: pageRequest.pick({ limit: true }),
      returns: pageOf(failureView),
    },
    async ({ query }) => ({ items: await listFailures(db, query.limit), next: null }),
  )

  route(
    app,
    'GET /fleet/report',
    {
      summary: 'What is ready, what needs an answer and what failed',
      query: z.object({ since: z.iso.datetime({ offset: true }).optional() }),
      returns: report,
    },
    async ({ query: { since } }) =>
      buildReport(await readReportFacts(db, new Date(since ?? Date.now() - 12 * 3_600_000))),
  )
}
