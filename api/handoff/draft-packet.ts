import type { Sources } from '../../db/leases/read-sources.ts'
import { checkPermission } from '../../shared/admission/gates.ts'
import { findProfile } from '../../shared/config/profiles.ts'
import type { Config } from '../../shared/config/schema.ts'
import { isWriting } from '../../shared/contracts/dispatch-request.ts'
import type { Effect } from '../../shared/contracts/evidence.ts'
import { DEFAULT_HARNESS } from '../../shared/contracts/harnesses.ts'
import { type Packet, packet } from '../../shared/contracts/packet.ts'
import { OPEN_POLICY } from '../../shared/contracts/policy.ts'
import { tookIn } from '../../shared/lifecycle/continuation.ts'
import { digestOf } from '../../shared/runtime/digest.ts'
import { toUsd } from '../../shared/units/money.ts'

/** The packet as things stand now. It says to wait when the goal's policy has changed against the child since admission. */
export function draftPacket(sources: Sources, config: Config, now: Date): Packet {
  const { lease, dispatch, child, task, checkpoint, goal, account } = sources
  const policy = goal?.policy ?? OPEN_POLICY
  const writes = isWriting(task)
  const effects: Effect[] = writes ? ['write_repository'] : []
  if (task.action === 'production') effects.push('change_production')
  const manifest = checkpoint?.manifest
  const isSameAttempt = manifest?.attemptId === lease.attemptId
  const isFinished =
    manifest &&
    manifest.summary !== null &&
    (isSameAttempt || !child.feedback) &&
    listFreshIntake(sources).length === 0
  // An attempt that lost its host goes on with its own conversation, even when it began afresh.
  const isFresh = (task.context === 'fresh' || task.action === 'review') && !isSameAttempt
  const { harness = DEFAULT_HARNESS } = findProfile(config, child.profile) ?? {}
  const isOwn = harness === (manifest?.harness ?? DEFAULT_HARNESS)
  const isManual = dispatch.acceptance === 'manual' && child.parentId === null
  const coordinator =
    dispatch.coordinator && dispatch.coordinator !== lease.peer ? [`peer:${dispatch.coordinator}`] : []
  return packet.parse({
    contract: 'handoff.v1',
    goal: goal ?? null,
    authority: {
      dispatchId: dispatch.id,
      childId: child.id,
      attempt: child.attempt,
      generation: lease.generation,
      peer: lease.peer,
      effects,
      approvedAt: child.approvedAt?.toISOString() ?? null,
    },
    state: {
      baseCommit: child.baseCommit ?? dispatch.baseCommit,
      checkpoint: checkpoint?.digest ?? null,
      snapshotDigest: dispatch.snapshotDigest,
    },
    quota: {
      costCeilingUsd: toUsd(account.ceiling),
      chargedUsd: toUsd(account.spent),
      concurrency: dispatch.concurrency,
      at: now.toISOString(),
    },
    evidenceBoundary: { workspace: `ws_${lease.id.replaceAll('-', '')}` },
    acceptedBy: isManual ? ['operator', ...coordinator] : ['checks'],
    spentBy: lease.peer ? 'peer' : 'dispatch',
    decision: checkPermission(child, policy)
      ? 'wait'
      : isFinished && !lease.peer
        ? 'reuse_existing_evidence'
        : 'continue',
    context: manifest?.conversation && isOwn && !isFresh ? 'resume' : 'fresh',
    task: { ...task, domain: task.domain ?? null, promptDigest: digestOf(task.prompt) },
    scope: {
      write: writes
        ? task.writeScopes.length > 0
          ? task.writeScopes
          : (policy.allowedWriteScopes ?? [])
        : [],
      allows: policy.allowedWriteScopes,
    },
    expectedOutput: writes ? 'commit' : 'report',
    validation: { setup: task.setup, validate: listChecks(sources) },
    continuation: {
      policy: task.continuation ?? 'independent_handoff',
      excludedAgents: task.excludedAgents ?? [],
    },
  } satisfies Packet)
}

/** The other tasks' work that its checkpoint has not taken in. */
export function listFreshIntake({ checkpoint, intake }: Sources): Sources['intake'] {
  const isTakenIn = tookIn(checkpoint?.manifest)
  // A task that did not complete may yet do so in a resumed dispatch, and is integrated then.
  return intake.filter((one) => !isTakenIn(one) && (one.kind !== 'integrated' || one.state === 'completed'))
}

function listChecks({ task, intake }: Sources): string[] {
  if (!task.checks) return task.validate
  const merged = new Set(intake.flatMap(({ taskId, state }) => (state === 'completed' ? taskId : [])))
  return [...new Set(task.checks.flatMap(({ taskId, validate }) => (merged.has(taskId) ? validate : [])))]
}
