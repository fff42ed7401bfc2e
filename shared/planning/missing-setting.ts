import type { Stage } from '../admission/terms.ts'
import { findProfile, modelOf } from '../config/profiles.ts'
import { explainNoLane, routesFor } from '../config/routes.ts'
import type { Config } from '../config/schema.ts'
import type { Task } from '../contracts/dispatch-request.ts'

/** Why a task cannot be worked under this config. OpenCode takes no step without a model; a command may need none. */
export function findMissingSetting(
  task: Pick<Task, 'profile' | 'lanes' | 'forPeers'> & {
    model?: string | null
    action?: Task['action']
    stage?: Stage
  },
  config: Config,
) {
  if (task.forPeers || task.action === 'verify' || task.stage === 'check') return undefined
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
