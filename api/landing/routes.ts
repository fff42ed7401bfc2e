import { z } from 'zod'
import { discard } from '../../db/landings/discard.ts'
import { isUnsettled, listLandings, ofRoot, withIds } from '../../db/landings/landings.ts'
import { changeChild } from '../../db/store/change.ts'
import { getChildRow, getDispatchRow } from '../../db/store/rows.ts'
import { cleaned, discarded, landings, landOrder, repositoryOrder } from '../../shared/contracts/landing.ts'
import { fastForward } from '../../shared/git/fast-forward.ts'
import type { ApiContext, App } from '../http/context.ts'
import { actingFor } from '../http/people.ts'
import { route } from '../http/route.ts'
import { cleanBranches } from './clean.ts'
import { landChild, landDispatch, landRepository, landThese } from './land.ts'

export function landingRoutes(app: App, api: ApiContext): void {
  const { store } = api
  const { db } = store

  route(app, 'POST /chat/dispatches/:id/land', {
    summary: "Land a dispatch's results, and those that are still to come",
    body: landOrder,
    returns: landings,
    status: 202,
    handle: async ({ c, id, body }) => ({ items: await landDispatch(actingFor(api, c), id, body) }),
  })

  route(app, 'POST /chat/children/:id/land', {
    summary: "Land a child's work whatever its concerns, after the work that it builds on",
    body: landOrder,
    returns: landings,
    status: 202,
    handle: async ({ c, id, body }) => ({ items: await landChild(actingFor(api, c), id, body) }),
  })

  route(app, 'POST /fleet/land', {
    summary: 'Land all that is ready in a repository',
    body: repositoryOrder,
    returns: landings,
    status: 202,
    handle: async ({ c, body: { repository, ...order } }) => ({
      items: await landRepository(actingFor(api, c), repository, order),
    }),
  })

  route(app, 'POST /fleet/land-these', {
    summary: "Land some children's work, but for that with a concern about its checks",
    body: landOrder.extend({ ids: z.array(z.guid()).min(1).max(1000) }),
    returns: landings,
    status: 202,
    handle: async ({ c, body: { ids, ...order } }) => ({
      items: await landThese(actingFor(api, c), ids, order),
    }),
  })

  route(app, 'GET /fleet/landings', {
    summary: "The landings that have not ended, or all of a dispatch's",
    query: z.object({ dispatchId: z.guid().optional() }),
    returns: landings,
    handle: async ({ query: { dispatchId } }) => ({
      items: await listLandings(
        db,
        dispatchId ? ofRoot((await getDispatchRow(db, dispatchId)).rootId) : isUnsettled(),
      ),
    }),
  })

  route(app, 'GET /chat/children/:id/landing', {
    summary: "A child's landing in full, if it has one",
    returns: landings,
    handle: async ({ id }) => ({
      items: await listLandings(db, withIds([(await getChildRow(db, id)).landingId ?? id])),
    }),
  })

  route(app, 'POST /chat/children/:id/fast-forward', {
    summary:
      "Move the checkout on the server for which a child's work is staged, if nothing there is uncommitted",
    returns: landings,
    handle: async ({ id }) => {
      const { landingId } = await getChildRow(db, id)
      const open = await listLandings(db, isUnsettled())
      const items = open.filter(({ childId, state }) => childId === landingId && state === 'staged')
      for (const item of items) await fastForward(item, open)
      return { items }
    },
  })

  route(app, 'POST /chat/children/:id/discard', {
    summary: "Drop a child's result",
    returns: discarded,
    handle: ({ c, id }) =>
      changeChild(actingFor(api, c).store, id, (change, child) => discard(change, api, child)),
  })

  route(app, 'POST /fleet/clean', {
    summary: 'Remove the branches of work that has landed or was discarded',
    body: repositoryOrder.omit({ method: true }),
    returns: cleaned,
    handle: ({ body }) => cleanBranches(api, body.repository, body.dryRun),
  })
}
