import { listPeerRows } from '../../db/hosts/peers.ts'
import { reviewChild } from '../../db/lifecycle/orders.ts'
import { getChild } from '../../db/receipts/read-children.ts'
import type { TokenRow } from '../../db/schema/index.ts'
import { getChildRow } from '../../db/store/rows.ts'
import type { DispatchRequest } from '../../shared/contracts/dispatch-request.ts'
import { suggest } from '../../shared/contracts/parse.ts'
import type { AddedTask, Decided } from '../../shared/contracts/peers.ts'
import { invalidFields } from '../../shared/errors/errors.ts'
import { forbidden } from '../http/access.ts'
import type { ApiContext } from '../http/context.ts'
import { getCoordinated } from './access.ts'
import { addTasks } from './add-tasks.ts'

/** Accepts or turns down a child's evidence, as the operator or as its dispatch's coordinator. */
export async function decide(api: ApiContext, peer: TokenRow | undefined, childId: string, decided: Decided) {
  const { store } = api
  const { dispatchId, authors, attempt } = await getChildRow(store.db, childId)
  await getCoordinated(api, peer, dispatchId, 'change')
  if (peer && authors.includes(peer.name))
    throw forbidden(`${peer.name} worked on it, so it is the operator's to decide.`)
  await reviewChild(store, childId, { attempt, ...decided }, peer ? `peer:${peer.name}` : 'operator')
  return getChild(store.db, childId)
}

export async function delegate(
  api: ApiContext,
  peer: TokenRow | undefined,
  dispatchId: string,
  tasks: AddedTask[],
) {
  const dispatch = await getCoordinated(api, peer, dispatchId, 'change')
  await checkPeerNames(api, { tasks })
  return {
    items: await addTasks(
      api.store,
      dispatch,
      tasks,
      peer ? `its coordinator, ${peer.name}` : 'the operator',
      api.config,
    ),
  }
}

/** A name that is misspelt would exclude nobody. */
export async function checkPeerNames(
  { store }: ApiContext,
  { coordinator, tasks = [] }: Pick<DispatchRequest, 'coordinator' | 'tasks'>,
) {
  const named = [
    ...(coordinator ? [{ field: 'coordinator', name: coordinator }] : []),
    ...tasks.flatMap(({ excludedAgents = [] }, index) =>
      excludedAgents.map((name) => ({ field: `tasks[${index}].excludedAgents`, name })),
    ),
  ]
  const known = named.length > 0 ? (await listPeerRows(store.db)).map(({ name }) => name) : []
  const problems = named.flatMap(({ field, name }) =>
    known.includes(name) ? [] : { field, message: `there is no peer "${name}"${suggest(name, known)}` },
  )
  if (problems.length > 0) throw invalidFields('invalid_request', problems)
}
