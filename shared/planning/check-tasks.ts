import { explainNoProfile, findProfile, modelOf, type Profile } from '../config/profiles.ts'
import { explainNoLane, routesFor, servedModels, speaking } from '../config/routes.ts'
import type { Config } from '../config/schema.ts'
import type { Task } from '../contracts/dispatch-request.ts'
import { type DispatchRequest, isWriting } from '../contracts/dispatch-request.ts'
import { HARNESSES, onlyWireOf } from '../contracts/harnesses.ts'
import { suggest } from '../contracts/parse.ts'
import type { FieldError } from '../errors/errors.ts'
import type { Mode } from './terms.ts'

/** Why a task cannot be worked under this config. Only a command may need no model. */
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
  if (profile.command) return undefined
  const message =
    routesFor(config, model, task.lanes).length > 0
      ? explainWrongFormat(config, profile, model, task.lanes)
      : explainNoLane(config, model)
  return message ? { resource: 'lane', message } : undefined
}

/** Formats are never translated, so a harness that speaks only one needs a lane that serves the model itself in that. */
export function explainWrongFormat(
  config: Config,
  { name, harness }: Profile,
  model: string,
  lanes: readonly string[] = [],
): string | undefined {
  const wire = onlyWireOf(HARNESSES[harness])
  if (!wire) return undefined
  const isServed = (wanted: string) =>
    speaking(routesFor(config, wanted, lanes), wire).some((route) => route.name === wanted)
  if (isServed(model)) return undefined
  const other = servedModels(config).find(isServed)
  const advice = other
    ? `"${other}" would serve. Set, in oxfleet.yaml: profiles: [{name: ${name}, harness: ${harness}, model: ${other}}]`
    : `Add a lane that speaks it, such as the preset ${wire === 'messages' ? 'anthropic' : 'openai'}, or add ${wire} to the "wires" of a lane whose provider does.`
  return `${HARNESSES[harness].title} speaks only the ${wire} format, and no lane serves the model "${model}" in it. ${advice}`
}

export function* findUnknownNames(
  request: Pick<DispatchRequest, 'profile' | 'tasks'>,
  config: Config,
): Iterable<FieldError> {
  const lanes = config.lanes.map(({ name }) => name)
  function* checkProfile(field: string, name: string | undefined) {
    const message = name && explainNoProfile(config, name)
    if (message) yield { field, message }
  }
  yield* checkProfile('profile', request.profile)
  for (const [index, task] of (request.tasks ?? []).entries()) {
    yield* checkProfile(`tasks[${index}].profile`, task.profile)
    for (const lane of task.lanes.filter((lane) => !lanes.includes(lane)))
      yield { field: `tasks[${index}].lanes`, message: `there is no lane "${lane}"${suggest(lane, lanes)}` }
  }
}

export function* findContradictions(tasks: readonly Task[]): Iterable<FieldError> {
  for (const [index, task] of tasks.entries()) {
    const { action, forPeers, continuation, dependsOn } = task
    const problem = (key: keyof Task, message: string) => ({ field: `tasks[${index}].${key}`, message })
    if (action === 'review' && task.context === 'resume')
      yield problem('context', 'must be "fresh" for a review')
    if ((action === 'verify' || action === 'plan') && forPeers)
      yield problem('forPeers', `cannot go with the action "${action}"`)
    if (task.excludedAgents?.length && !forPeers) yield problem('excludedAgents', 'needs "forPeers: true"')
    if (continuation !== 'same_agent_non_delivery') continue
    if (!forPeers) yield problem('continuation', 'needs "forPeers: true"')
    if (isWriting(task) || action === 'review')
      yield problem('continuation', 'is only for the action "explore"')
    if (dependsOn.length !== 1)
      yield problem('continuation', 'needs one task in dependsOn, with whose peer it stays')
  }
}
