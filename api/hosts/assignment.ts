import type { Packet } from '../../db/leases/read-packet.ts'
import { routesFor } from '../../shared/config/routes.ts'
import { type Config, profile as profileSchema } from '../../shared/config/schema.ts'
import { isWriting } from '../../shared/contracts/dispatch-request.ts'
import type { Assignment } from '../../shared/contracts/host-protocol.ts'
import { repositoryKey } from '../../shared/git/mirror.ts'
import { gatewayKey } from '../gateway/caller.ts'
import { buildBrief, describeFeedback } from './brief.ts'

export function toAssignment(packet: Packet, config: Config): Assignment {
  const { lease, dispatch, baseCommit, task, checkpoint, feedback } = packet
  const configured = config.profiles.find(({ name }) => name === task.profile)
  const profile = configured ?? profileSchema.parse({ name: task.profile })
  const modelName = profile.model ?? config.model
  const [served] = routesFor(config, modelName, task.lanes)
  const perProcess = config.pools.find(({ name }) => name === lease.pool)?.harnessesPerProcess ?? 1
  const harness: Assignment['harness'] = profile.command
    ? { kind: 'command', command: profile.command }
    : { kind: 'opencode', perProcess }
  const tips = new Map(Object.entries(task.tips ?? {}))
  return {
    leaseId: lease.id,
    generation: lease.generation,
    dispatchId: lease.dispatchId,
    childId: lease.childId,
    attemptId: lease.attemptId,
    taskId: task.id,
    title: task.title,
    gatewayKey: gatewayKey(lease),
    sandbox: dispatch.sandbox,
    repositoryKey: repositoryKey(dispatch.repository),
    baseCommit,
    dependencies: [
      ...packet.dependencies.map(({ taskId, work }) => {
        const tip = tips.get(taskId)
        return tip
          ? { taskId, commit: tip, bundle: null }
          : { taskId, commit: work.head, bundle: work.bundle }
      }),
      ...(task.needsBase ? [{ taskId: dispatch.baseRef, commit: baseCommit, bundle: null }] : []),
    ],
    isWriting: isWriting(task),
    checkpoint: checkpoint ? { digest: checkpoint.digest, manifest: checkpoint.manifest } : null,
    brief: buildBrief(packet),
    feedback:
      feedback && checkpoint?.manifest.attemptId !== lease.attemptId ? describeFeedback(feedback) : null,
    messages: packet.messages,
    setup: task.setup,
    validate: task.validate,
    env: dispatch.env,
    harness: configured ? harness : { kind: 'missing', profile: task.profile },
    model: {
      name: modelName,
      contextTokens: served?.model.contextTokens ?? 0,
      maxOutputTokens: served?.model.maxOutputTokens ?? 0,
    },
    timeouts: {
      silenceMs: profile.silenceSeconds * 1000,
      deadlineMs: profile.deadlineSeconds * 1000,
      commandMs: profile.commandSeconds * 1000,
      checkpointMs: config.recovery.checkpointSeconds * 1000,
    },
  }
}
