import { listLandings, withIds } from '../../db/landings/landings.ts'
import { askToLand, landAsResultsCome, type Order, unpauseQueues } from '../../db/landings/orders.ts'
import { findResults, type Result } from '../../db/landings/results.ts'
import { change } from '../../db/store/change.ts'
import { getChildRow, getDispatchRow } from '../../db/store/rows.ts'
import { isDealtWith, type LandingView, type LandOrder } from '../../shared/contracts/landing.ts'
import type { ApiContext } from '../http/context.ts'
import { noteMergedByHand } from './merged-by-hand.ts'
import { previewLanding } from './preview.ts'

/** Follow-ups and earlier tries go with their work, and an integration only repeats the rest. */
const isReady = ({ followsUp, isOutdone, isIntegration, landing, pull }: Result): boolean =>
  !followsUp && !isOutdone && !isIntegration && landing !== 'discarded' && pull?.state !== 'closed'

async function land(
  api: ApiContext,
  wanted: readonly { id: string; conversationId: string }[],
  { dryRun, ...order }: LandOrder & Order,
): Promise<LandingView[]> {
  const { store } = api
  if (dryRun)
    return previewLanding(
      api,
      wanted.map(({ id }) => id),
      order,
    )
  const ids = await change(
    store,
    wanted.map(({ conversationId }) => conversationId),
    async (change) => {
      const ids: string[] = []
      for (const { id } of wanted) ids.push(...(await askToLand(change, api, id, order)))
      await unpauseQueues(change, ids)
      return ids
    },
  )
  return listLandings(store.db, withIds(ids))
}

export const landChild = async (api: ApiContext, id: string, order: LandOrder): Promise<LandingView[]> =>
  land(api, [await getChildRow(api.store.db, id)], { ...order, isNamed: true })

/** That covers what its resumes and retries have made, and the results that are still to come. */
export async function landDispatch(api: ApiContext, id: string, order: LandOrder): Promise<LandingView[]> {
  const { store, config } = api
  const { rootId, conversationId } = await getDispatchRow(store.db, id)
  if (!order.dryRun)
    await change(store, [conversationId], (change) => landAsResultsCome(change, rootId, order.method))
  const results = await findResults(store.db, config, { rootId })
  return land(
    api,
    results.filter(isReady).map(({ child }) => child),
    order,
  )
}

export async function landThese(api: ApiContext, ids: string[], order: LandOrder): Promise<LandingView[]> {
  const results = await findResults(api.store.db, api.config, { ids })
  const open = results.filter(({ landing, isSentBack }) => !isDealtWith(landing) && !isSentBack)
  return land(
    api,
    open.map(({ child }) => child),
    order,
  )
}

export async function landRepository(
  api: ApiContext,
  repository: string,
  order: LandOrder,
): Promise<LandingView[]> {
  const results = await noteMergedByHand(api, await findResults(api.store.db, api.config, { repository }))
  const ready = results.filter(
    (result) => isReady(result) && (result.landing ? result.landing !== 'landed' : !result.isSentBack),
  )
  return land(
    api,
    ready.map(({ child }) => child),
    order,
  )
}
