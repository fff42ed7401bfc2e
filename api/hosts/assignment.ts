import type { Sources } from '../../db/leases/read-sources.ts'
import { findProfile, PLAIN_PROFILE } from '../../shared/config/profiles.ts'
import { findDefaults } from '../../shared/config/repositories.ts'
import type { Config } from '../../shared/config/schema.ts'
import { readSecrets } from '../../shared/config/secrets.ts'
import { isWriting } from '../../shared/contracts/dispatch-request.ts'
import type { Assignment, Work } from '../../shared/contracts/host-protocol.ts'
import type { Packet } from '../../shared/contracts/packet.ts'
import { identityOf } from '../../shared/git/identity.ts'
import { repositoryKey } from '../../shared/git/mirror.ts'
import { intakeKey } from '../../shared/lifecycle/continuation.ts'
import { bindingOf } from '../../shared/lifecycle/evidence.ts'
import { deadlineOf, mayDelegate } from '../../shared/planning/delegation.ts'
import { gatewayKey } from '../gateway/caller.ts'
import { buildBrief, describeNews, summarizeMerge } from '../handoff/brief.ts'
import { listFreshIntake } from '../handoff/draft-packet.ts'
import type { ApiContext } from '../http/context.ts'
import { describeModel } from './describe-model.ts'

export function toAssignment(packet: Packet, sources: Sources, { config, env }: ApiContext): Assignment {
  const { lease, dispatch, child, task, checkpoint } = sources
  const configured = findProfile(config, child.profile)
  const profile = configured ?? PLAIN_PROFILE
  const perProcess = config.pools.find(({ name }) => name === lease.pool)?.harnessesPerProcess ?? 1
  const harness: Assignment['harness'] =
    profile.harness === 'command'
      ? { kind: profile.harness, command: profile.command ?? [] }
      : {
          kind: profile.harness,
          perProcess,
          mayDelegate: mayDelegate(config, child),
          answersWith: child.isReview ? 'review' : task.action === 'plan' ? 'plan' : null,
        }
  const { baseCommit } = packet.state
  const fresh = listFreshIntake(sources)
  const secrets = readSecrets(config, dispatch.repository, env)
  const isProof = task.action === 'verify'
  const isMerge = task.joins && !child.feedback && !fresh.some(({ kind }) => kind === 'delegated')
  return {
    leaseId: lease.id,
    generation: lease.generation,
    dispatchId: lease.dispatchId,
    childId: lease.childId,
    attemptId: lease.attemptId,
    taskId: task.id,
    title: task.title,
    gatewayKey: gatewayKey(lease),
    binding: bindingOf(packet),
    sandbox: dispatch.sandbox,
    ...termsOf(config, dispatch.repository),
    repositoryKey: repositoryKey(dispatch.repository),
    baseCommit,
    baseRef: dispatch.baseRef,
    setupCommit: (Object.keys(secrets.setup).length > 0 && sources.trustedCommit) || baseCommit,
    dependencies: listStarts(sources, baseCommit),
    intake: {
      keys: fresh.map(intakeKey),
      work: fresh.flatMap(({ taskId, state, work }) =>
        state === 'completed' && work && work.head !== work.start
          ? [{ taskId, commit: work.head, bundle: work.bundle }]
          : [],
      ),
      workedMs: Math.max(0, ...fresh.map(({ kind, workedMs }) => (kind === 'delegated' ? workedMs : 0))),
    },
    mergeSummary: isProof ? 'Only setup and validation were run.' : isMerge ? summarizeMerge(sources) : null,
    isProof,
    isWriting: isWriting(task),
    isPublished: isWriting(task) && child.parentId === null,
    failureLog: sources.failureLog,
    checkpoint: checkpoint
      ? {
          digest: checkpoint.digest,
          manifest: { ...checkpoint.manifest, ...(packet.context === 'fresh' && { conversation: null }) },
        }
      : null,
    brief: buildBrief(packet, sources, config),
    feedback: describeNews(sources, fresh, config),
    messages: sources.messages,
    ...packet.validation,
    env: dispatch.env,
    identity: identityOf(config, dispatch.repository),
    secrets,
    harness: configured ? harness : { kind: 'missing', profile: child.profile },
    model: describeModel(config, child),
    timeouts: {
      silenceMs: profile.silenceSeconds * 1000,
      deadlineMs: deadlineOf(profile, task, sources.workedMs),
      commandMs: profile.commandSeconds * 1000,
      checkpointMs: config.recovery.checkpointSeconds * 1000,
    },
  }
}

/** A repository's settings add to those at the top. If it names hosts, its network is closed whatever the top says. */
function termsOf(config: Config, repository: string): Pick<Assignment, 'network' | 'limits'> {
  const { network = config.network, limits } = findDefaults(config, repository) ?? {}
  const shared = config.network === 'open' ? [] : config.network.allow
  return {
    network: network === 'open' ? network : { allow: [...new Set([...shared, ...network.allow])] },
    limits: { ...config.limits, ...limits },
  }
}

/** The commits whose merge the child starts from. */
export function listStarts({ task, delegator, dependencies, dispatch }: Sources, baseCommit: string): Work[] {
  const tips = new Map(Object.entries(task.tips ?? {}))
  const ofDependencies = dependencies.flatMap(({ taskId, work }): Work[] => {
    const tip = tips.get(taskId)
    if (tip) return [{ taskId, commit: tip, bundle: null }]
    return work ? [{ taskId, commit: work.head, bundle: work.bundle }] : []
  })
  return [
    ...(delegator ? [{ taskId: task.parent ?? '', commit: delegator.head, bundle: delegator.bundle }] : []),
    ...ofDependencies,
    ...(task.needsBase ? [{ taskId: dispatch.baseRef, commit: baseCommit, bundle: null }] : []),
  ]
}
