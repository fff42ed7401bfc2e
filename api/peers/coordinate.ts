import { findCheckpoint, followHead, restoreWork } from '../../db/checkpoints/restore-work.ts'
import { checkPeerNames } from '../../db/hosts/peers.ts'
import { findAttempt } from '../../db/leases/attempts.ts'
import { addChildren, addDecisions, listSiblings, positionAfter } from '../../db/lifecycle/add-children.ts'
import { decideAcceptance } from '../../db/lifecycle/orders.ts'
import { getChild } from '../../db/receipts/read-children.ts'
import type { DispatchRow, TokenRow } from '../../db/schema/index.ts'
import { change } from '../../db/store/change.ts'
import { getChildRow, getDispatchRow, getTask } from '../../db/store/rows.ts'
import type { Store } from '../../db/store/store.ts'
import type { Config } from '../../shared/config/schema.ts'
import { nameActor } from '../../shared/contracts/acts.ts'
import { MAX_TASKS } from '../../shared/contracts/dispatch-request.ts'
import type { AddedTask, Decided } from '../../shared/contracts/peers.ts'
import { isFinal } from '../../shared/contracts/phases.ts'
import { invalidFields, OxfleetError, succeeds } from '../../shared/errors/errors.ts'
import {
  findContradictions,
  findMissingSetting,
  findUnknownNames,
} from '../../shared/planning/check-tasks.ts'
import { planTask } from '../../shared/planning/plan.ts'
import { rankTasks } from '../../shared/planning/task-graph.ts'
import { digestOfJson } from '../../shared/runtime/digest.ts'
import { forbidden } from '../http/access.ts'
import type { ApiContext } from '../http/context.ts'
import { getCoordinated } from './access.ts'

/** A coordinator's tasks join its dispatch like the dispatch's own. Gives their children's ids by task id. */
function addTasks(
  store: Store,
  { id, conversationId }: DispatchRow,
  requests: AddedTask[],
  by: string,
  config: Config,
) {
  return change(store, [conversationId], async (change) => {
    const { tx } = change
    const { state, cancelMode, defaults } = await getDispatchRow(tx, id)
    if (isFinal(state) || cancelMode)
      throw new OxfleetError('dispatch_closed', 'The dispatch takes no more tasks.')
    const others = await listSiblings(tx, id)
    const known = new Map(others.map(({ taskId, id }) => [taskId, id]))
    const tasks = requests.map((request) =>
      planTask(
        {
          ...request,
          validate: [...defaults.validate, ...(request.validate ?? [])],
          costCeilingUsd: defaults.costCeilingUsd ?? request.costCeilingUsd,
        },
        defaults,
        config,
      ),
    )
    const problems = [...findUnknownNames({ tasks: requests }, config), ...findContradictions(tasks)]
    for (const [index, task] of tasks.entries()) {
      const [twin, message] = [known.get(task.id), findMissingSetting(task, config)?.message]
      if (message && problems.length === 0) problems.push({ field: `tasks[${index}]`, message })
      if (twin && digestOfJson(await getTask(tx, twin)) !== digestOfJson(task)) {
        problems.push({ field: `tasks[${index}].id`, message: `the dispatch has another task "${task.id}"` })
      }
    }
    if (problems.length > 0) throw invalidFields('invalid_request', problems)
    const ranks = rankTasks(
      tasks.map(({ id, dependsOn }) => ({ id, dependsOn: dependsOn.filter((id) => !known.has(id)) })),
    )
    const fresh = tasks.filter((task) => !known.has(task.id))
    if (others.length + fresh.length > MAX_TASKS)
      throw new OxfleetError('too_many_tasks', 'The dispatch has as many tasks as it may.')

    const waves = new Map(others.map(({ taskId, wave }) => [taskId, wave]))
    const depthOf = ({ id }: { id: string }) => ranks.get(id)?.wave ?? 1
    for (const { id, dependsOn } of fresh.toSorted((a, b) => depthOf(a) - depthOf(b))) {
      waves.set(id, 1 + Math.max(0, ...dependsOn.map((id) => waves.get(id) ?? 0)))
    }
    const added = fresh.map((task, index) => ({
      task,
      position: positionAfter(others) + index,
      ...ranks.get(task.id),
      wave: waves.get(task.id) ?? 1,
    }))
    const ids =
      added.length > 0
        ? await addChildren(change, { id, conversationId }, added, known)
        : new Map<string, string>()
    const reason = `It was added to the open dispatch by ${by}.`
    await addDecisions(
      change,
      [...ids.values()].map((childId) => ({ childId, rule: 'delegation', reason })),
    )
    return tasks.map(({ id }) => ({ taskId: id, childId: ids.get(id) ?? known.get(id) ?? '' }))
  })
}

/** A mirror, and the git command that prints the artifact's diff from it. */
export async function openArtifact(api: ApiContext, peer: TokenRow | undefined, token: string) {
  const { db } = api.store
  const [, attemptId] = /^art_([0-9a-f]{32})$/.exec(token) ?? []
  const attempt = attemptId ? await findAttempt(db, attemptId) : undefined
  const checkpoint = attempt && (await findCheckpoint(db, attempt.childId))
  if (!attempt?.span || !checkpoint) throw new OxfleetError('not_found', 'No evidence has this artifact.')
  await getCoordinated(api, peer, (await getChildRow(db, attempt.childId)).dispatchId, 'read')
  const mirror = await followHead(db, checkpoint, (head) => restoreWork(db, api.mirrors, head))
  if (!(await succeeds(mirror.git(['cat-file', '-e', attempt.span[1]])))) {
    throw new OxfleetError('artifact_gone', 'A later attempt has replaced this work.')
  }
  return { mirror, args: ['diff-tree', '--patch', '--find-renames', ...attempt.span] }
}

/** Accepts or turns down a child's evidence, as the operator or as its dispatch's coordinator. */
export async function decide(api: ApiContext, peer: TokenRow | undefined, childId: string, decided: Decided) {
  const { store } = api
  const { dispatchId, authors, attempt } = await getChildRow(store.db, childId)
  await getCoordinated(api, peer, dispatchId, 'change')
  if (peer && authors.includes(peer.name))
    throw forbidden(`${peer.name} worked on it, so it is the operator's to decide.`)
  await decideAcceptance(store, childId, { attempt, ...decided })
  return getChild(store.db, childId)
}

export async function delegate(
  api: ApiContext,
  peer: TokenRow | undefined,
  dispatchId: string,
  tasks: AddedTask[],
) {
  const dispatch = await getCoordinated(api, peer, dispatchId, 'change')
  await checkPeerNames(api.store.db, { tasks })
  const by = peer ? `its coordinator, ${peer.name}` : nameActor(api.store.by ?? 'operator')
  return { items: await addTasks(api.store, dispatch, tasks, by, api.config) }
}
