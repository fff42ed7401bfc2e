import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import type { Client } from '../../client/client.ts'
import { type Goal, goal } from '../../shared/contracts/goals.ts'
import { type ChildReceipt, childReceipt, type DispatchReceipt } from '../../shared/contracts/receipts.ts'
import { found, type Hit } from '../../shared/contracts/search.ts'
import { OxfleetError, unlessCode } from '../../shared/errors/errors.ts'
import { oneLine } from '../../shared/text/text.ts'
import { withServer } from '../fleet/connect.ts'
import { currentRepository, findOrigin } from '../input/find-repository.ts'
import type { CommonFlags } from '../input/settings.ts'
import { indent, table } from '../output/terminal.ts'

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

/** Takes the id of a dispatch or of a child, the start of one, or a task's id. */
export async function findReceipt(client: Client, name: string): Promise<Found> {
  const whole = z.guid().safeParse(name).data
  const id = whole ?? (await findId(client, name))
  const child = id && (await client.get(`/chat/children/${id}`, childReceipt).catch(orNothing))
  const dispatch = id && (await client.dispatch(child ? child.dispatchId : id).catch(orNothing))
  if (dispatch) return { dispatch, child: child || undefined }
  throw new OxfleetError(
    'not_found',
    `There is no dispatch or child "${name}". "oxfleet status" lists the dispatches.`,
  )
}

/** In a repository, a task's id does not reach the work of another. */
async function isOfHere({ repository }: Hit): Promise<boolean> {
  const here = currentRepository()
  if (!existsSync(join(here, '.git'))) return true
  const nameOf = (address: string) =>
    address
      .replace(/(\.git)?\/*$/, '')
      .split(/[/:]/)
      .slice(-2)
      .join('/')
  return [here, await findOrigin(here)].some((own) => own && nameOf(own) === nameOf(repository ?? ''))
}

async function findId(client: Client, name: string): Promise<string | undefined> {
  const { items } = await client.get(`/chat/ids?${new URLSearchParams({ name })}`, found)
  const [only, other] = items
  if (!only || (!other && (only.id.startsWith(name.toLowerCase()) || (await isOfHere(only))))) return only?.id
  const rows = items.map(({ id, kind, state, title, at, repository }) => [
    id,
    kind,
    state ?? '',
    at.slice(0, 10),
    oneLine(title),
    repository ?? '',
  ])
  throw new OxfleetError(
    'ambiguous_id',
    `"${name}" may be any of these. Name one by its id.\n${indent(table(rows))}`,
  )
}

export const listAllGoals = async (client: Client): Promise<Goal[]> => [
  ...(await client.list('/goals', goal)),
  ...(await client.list('/goals?archived=true', goal)),
]

/** The same flags, where `--goal` may have been cut short. */
export async function withWholeGoalId<Flags extends CommonFlags & { goal?: string }>(
  flags: Flags,
): Promise<Flags> {
  const { goal: given } = flags
  if (given === undefined || z.guid().safeParse(given).success) return flags
  const { id } = await withServer(flags, async ({ client }) =>
    findById(await listAllGoals(client), given, 'goal'),
  )
  return { ...flags, goal: id }
}

/** Takes the id of a child, or of a dispatch that has only one. */
export async function findChild(client: Client, id: string): Promise<Required<Found>> {
  const { dispatch, child } = await findReceipt(client, id)
  const [only, other] = child
    ? [child]
    : (await client.children(dispatch.id)).filter(({ parentId }) => !parentId)
  if (only && !other) return { dispatch, child: only }
  throw new OxfleetError('bad_usage', `This takes a child's id. "oxfleet status ${dispatch.id}" lists them.`)
}

/** A whole id is not looked up, since a peer's token could not. */
export const findDispatchId = async (client: Client, name: string): Promise<string> =>
  z.guid().safeParse(name).data ?? (await findReceipt(client, name)).dispatch.id
