import { z } from 'zod'
import type { Client } from '../../client/client.ts'
import { pageOf } from '../../shared/contracts/http.ts'
import {
  type ChildReceipt,
  childReceipt,
  type DispatchReceipt,
  dispatchReceipt,
} from '../../shared/contracts/receipts.ts'
import { OxfleetError, unlessCode } from '../../shared/errors/errors.ts'

/** Takes an id, or the start of one. */
export function matchId<Item extends { id: string }>(
  items: readonly Item[],
  id: string,
  kind: string,
): Item | undefined {
  const [found, other] = id.length >= 4 ? items.filter((item) => item.id.startsWith(id.toLowerCase())) : []
  if (other)
    throw new OxfleetError('ambiguous_id', `More than one ${kind} has an id that starts with "${id}".`)
  return found
}

export function findById<Item extends { id: string }>(
  items: readonly Item[],
  id: string,
  kind: string,
): Item {
  const found = matchId(items, id, kind)
  if (!found) throw new OxfleetError('not_found', `There is no ${kind} "${id}".`)
  return found
}

export type Found = { dispatch: DispatchReceipt; child?: ChildReceipt }

const orNothing = unlessCode('not_found')

/** Takes the id of a dispatch or of a child, or the start of a recent dispatch's id, as in its branches' names. */
export async function findReceipt(client: Client, id: string): Promise<Found> {
  if (z.guid().safeParse(id).success) {
    const child = await client.get(`/chat/children/${id}`, childReceipt).catch(orNothing)
    const dispatch = await client.dispatch(child?.dispatchId ?? id).catch(orNothing)
    if (dispatch) return { dispatch, child }
  } else if (id.length >= 4) {
    const { items } = await client.get('/chat/dispatches?limit=1000', pageOf(dispatchReceipt))
    const dispatch = matchId(items, id, 'dispatch')
    if (dispatch) return { dispatch }
  }
  throw new OxfleetError(
    'not_found',
    `There is no dispatch or child "${id}". "oxfleet status" lists the dispatches.`,
  )
}

/** Takes the id of a child, or of a dispatch that has only one. */
export async function findChild(client: Client, id: string): Promise<Required<Found>> {
  const { dispatch, child } = await findReceipt(client, id)
  const [only, other] = child ? [child] : await client.children(dispatch.id)
  if (only && !other) return { dispatch, child: only }
  throw new OxfleetError('bad_usage', `This takes a child's id. "oxfleet status ${dispatch.id}" lists them.`)
}
