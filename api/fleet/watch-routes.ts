import { checkDispatch } from '../../db/dispatches/accept-dispatch.ts'
import { describeWatch, listWatches } from '../../db/forges/read-watches.ts'
import { getWatch, putWatch, startWatch, stopWatch } from '../../db/forges/watches.ts'
import { change } from '../../db/store/change.ts'
import { requestSync } from '../../db/sync-jobs/sync-jobs.ts'
import { MAX_TASKS } from '../../shared/contracts/dispatch-request.ts'
import { pageOf } from '../../shared/contracts/http.ts'
import { watchRequest, watchView } from '../../shared/contracts/watches.ts'
import { invalidFields, OxfleetError } from '../../shared/errors/errors.ts'
import type { ApiContext, App } from '../http/context.ts'
import { actingFor } from '../http/people.ts'
import { route } from '../http/route.ts'

export function watchRoutes(app: App, api: ApiContext): void {
  const { store, config, mirrors } = api
  const describe = async (id: string) => describeWatch(store.db, config, await getWatch(store.db, id))

  route(app, 'POST /watches', {
    summary: "Work a repository's issues as they are labelled. This replaces a watch for the same labels.",
    body: watchRequest,
    returns: watchView,
    handle: async ({ c, body }) => {
      const dispatch = { ...body.dispatch, repository: mirrors.vault.seal(body.dispatch.repository) }
      if (dispatch.backlog?.limit !== MAX_TASKS)
        throw invalidFields('invalid_request', [
          { field: 'dispatch.backlog.limit', message: 'cannot go with a watch' },
        ])
      await checkDispatch(api, { ...dispatch, costCeilingUsd: body.dailyCostUsd })
      return describe(
        await change(actingFor(api, c).store, [], (change) =>
          putWatch(change, config, { ...body, dispatch }),
        ),
      )
    },
  })

  route(app, 'GET /watches', {
    summary: 'The watches, oldest first',
    returns: pageOf(watchView),
    handle: async () => ({ items: await listWatches(store.db, config), next: null }),
  })

  route(app, 'POST /watches/:id/stop', {
    summary: 'Have a watch take no more issues; work that has begun goes on',
    returns: watchView,
    handle: async ({ c, id }) => {
      await getWatch(store.db, id)
      await change(actingFor(api, c).store, [], (change) =>
        stopWatch(change, id).then(() => requestSync(change, 'watches', id)),
      )
      return describe(id)
    },
  })

  route(app, 'POST /watches/:id/start', {
    summary: 'Have a watch that was stopped, or that waits after a failure, go on now',
    returns: watchView,
    handle: async ({ id }) => {
      const { by, isConfigured } = await getWatch(store.db, id)
      if (by === 'config' && !isConfigured)
        throw new OxfleetError(
          'watch_configured',
          "The server's config no longer has this watch. Add it there.",
        )
      await change(store, [], (change) => startWatch(change, id))
      return describe(id)
    },
  })
}
