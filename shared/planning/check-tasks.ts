import { findProfile, modelOf } from '../config/profiles.ts'
import { explainNoLane, routesFor } from '../config/routes.ts'
import type { Config } from '../config/schema.ts'
import type { Task } from '../contracts/dispatch-request.ts'
import { type DispatchRequest, isWriting } from '../contracts/dispatch-request.ts'
import { suggest } from '../contracts/parse.ts'
import type { FieldError } from '../errors/errors.ts'
import type { Mode } from './terms.ts'

/** Why a task cannot be worked under this config. OpenCode takes no step without a model; a command may need none. */
export function findMissingSetting(
  task: Pick<Task, 'profile' | 'lanes' | 'forPeers'> & {
    model?: string | null
    action?: Task['action']
    mode?: Mode
  },
  config: Config,
) {
  if (task.forPeers || task.action === 'verify' || task.mode === 'validate') return undefined
  const profile = findProfile(config, task.profile)
  if (!profile) return { resource: 'profile', message: `The profile "${task.profile}" is not in the config.` }
  if (profile.joinedOnly && !config.pools.some(({ kind }) => kind === 'joined')) {
    return {
      resource: 'pool',
      message: `The profile "${profile.name}" runs on a pool of the kind "joined", and the config has none.`,
    }
  }
  const model = modelOf(config, task)
  if (profile.harness === 'command' || routesFor(config, model, task.lanes).length > 0) return undefined
  return { resource: 'lane', message: explainNoLane(config, model) }
}

export function* findUnknownNames(
  request: Pick<DispatchRequest, 'profile' | 'tasks'>,
  config: Config,
): Iterable<FieldError> {
  const profiles = config.profiles.map(({ name }) => name)
  const lanes = config.lanes.map(({ name }) => name)
  function* check(field: string, kind: string, known: string[], name: string | undefined) {
    if (name === undefined || known.includes(name)) return
    yield { field, message: `there is no ${kind} "${name}"${suggest(name, known)}` }
  }
  yield* check('profile', 'profile', profiles, request.profile)
  for (const [index, task] of (request.tasks ?? []).entries()) {
    yield* check(`tasks[${index}].profile`, 'profile', profiles, task.profile)
    for (const lane of task.lanes) yield* check(`tasks[${index}].lanes`, 'lane', lanes, lane)
  }
}

export function* findContradictions(tasks: readonly Task[]): Iterable<FieldError> {
  for (const [index, task] of tasks.entries()) {
    const { action, forPeers, continuation, dependsOn } = task
    const problem = (key: keyof Task, message: string) => ({ field: `tasks[${index}].${key}`, message })
    if (action === 'review' && task.context === 'resume')
      yield problem('context', 'must be "fresh" for a review')
    if (action === 'verify' && forPeers) yield problem('forPeers', 'cannot go with the action "verify"')
    if (task.excludedAgents?.length && !forPeers) yield problem('excludedAgents', 'needs "forPeers: true"')
    if (continuation !== 'same_agent_non_delivery') continue
    if (!forPeers) yield problem('continuation', 'needs "forPeers: true"')
    if (isWriting(task) || action === 'review')
      yield problem('continuation', 'is only for the action "explore"')
    if (dependsOn.length !== 1)
      yield problem('continuation', 'needs one task in dependsOn, with whose peer it stays')
  }
}
