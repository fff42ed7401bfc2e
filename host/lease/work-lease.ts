import type { Assignment, Outcome } from '../../shared/contracts/host-protocol.ts'
import { hasCode, messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import { describeConflicts } from '../../shared/lifecycle/feedback.ts'
import type { ControlPlane } from '../control-plane/control-plane.ts'
import type { Relay } from '../control-plane/relay.ts'
import { commandHarness } from '../harnesses/command.ts'
import type { Harness, HarnessContext, Inbox } from '../harnesses/harness.ts'
import { OpenCodeHarness } from '../harnesses/opencode/opencode.ts'
import type { ServerPool } from '../harnesses/opencode/server-pool.ts'
import { fetchSource, leasePath } from '../workspace/fetch-source.ts'
import type { Prepared } from '../workspace/prepared.ts'
import type { Slot } from '../workspace/slot.ts'
import { Checkpointer, type Moment } from './checkpointer.ts'
import type { Outbox } from './outbox.ts'
import { makeWorkspace, validate } from './phases.ts'
import { Supervisor } from './supervisor.ts'

export interface Lease {
  assignment: Assignment
  plane: ControlPlane
  relay: Relay
  servers: ServerPool
  prepared: Prepared
  slot: Slot
  outbox: Outbox
  inbox: Inbox
  /** Ends the work, which is then checkpointed. It is aborted along with `fence`. */
  stop: AbortController
  /** The lease is lost, so nothing more can be stored. */
  fence: AbortSignal
}

/** Makes the workspace, runs the harness, stores its work and validates it. Any other end is thrown. */
export async function workLease(lease: Lease): Promise<Outcome> {
  const { assignment, plane, relay, slot, outbox } = lease
  const { signal } = lease.stop
  const download = (digest: string) => plane.call(`${leasePath(assignment)}/blobs/${digest}`, { signal })
  const { mergeSummary, feedback } = assignment
  const resumed = assignment.checkpoint?.manifest
  const isFinished = resumed !== undefined && resumed.summary !== null
  const isWorked = isFinished && feedback === null
  const mayOnlyMerge = mergeSummary !== null && (isFinished || !resumed)

  const extras = await fetchSource(
    plane,
    slot.sandbox.mirrors.get(assignment.repositoryKey),
    assignment,
    signal,
  )
  const supervisor = new Supervisor(assignment, outbox)
  const open = () =>
    openHarness(lease, {
      assignment,
      slot,
      inbox: lease.inbox,
      gatewayUrl: relay.url,
      mcpUrl: relay.mcpUrl,
      emit: (event) => supervisor.emit(event),
      wasCutOff: () => supervisor.wasCutOff,
      lastEnding: () => supervisor.lastEnding,
    })
  let harness = isWorked || mayOnlyMerge ? undefined : open()
  try {
    const { clone, setup } = await makeWorkspace(lease, extras, download)
    // The control plane cannot tell what will conflict.
    if (clone.conflicts && (clone.newConflicts.length > 0 || !resumed?.conversation)) {
      const told = `\n\n## Conflicts between the tasks that it builds on\n\n${describeConflicts(clone.conflicts)}`
      assignment.brief += told
      assignment.feedback &&= assignment.feedback + told
    }
    if (clone.newConflicts.length > 0) harness ??= open()
    const checkpointer = new Checkpointer({ ...lease, ...clone, setup })
    const conversation = harness && resumed?.conversation ? await download(resumed.conversation) : undefined
    await outbox.send({ kind: 'started' })
    if (harness) await runHarness(lease, harness, supervisor, checkpointer, conversation)
    else if (!isWorked)
      await store(checkpointer, {
        conversation: async () => undefined,
        workedMs: 0,
        summary: mergeSummary ?? '',
      })
  } finally {
    await harness?.close()
  }
  return { kind: 'worked', validation: await validate(lease), binding: assignment.binding }
}

const store = (checkpointer: Checkpointer, moment: Moment): Promise<void> =>
  checkpointer.take(moment).catch((error) => {
    if (hasCode(error, 'interrupted')) throw error
    throw new OxfleetError('checkpoint_failed', `Its work could not be stored: ${messageOf(error)}`)
  })

function openHarness({ servers }: Lease, context: HarnessContext): Harness {
  const { harness } = context.assignment
  if (harness.kind === 'command') return commandHarness(harness.command, context)
  if (harness.kind === 'opencode') return new OpenCodeHarness(servers, harness, context)
  throw new OxfleetError('profile_missing', `The profile "${harness.profile}" is no longer in the config.`)
}

/** However the harness ends, what can be saved of its work is stored before this returns or throws. */
async function runHarness(
  lease: Lease,
  harness: Harness,
  supervisor: Supervisor,
  checkpointer: Checkpointer,
  saved: Buffer | undefined,
) {
  const [end] = await Promise.allSettled([
    supervisor.work({ harness, relay: lease.relay, checkpointer }, saved, lease.stop),
  ])
  lease.fence.throwIfAborted()
  if (end.status === 'rejected') {
    if (hasCode(end.reason, 'interrupted') || !supervisor.hasBegun) throw end.reason
    await lease.outbox.send({ kind: 'saving' })
  }
  // Unfinished files are worth storing only with the conversation that agrees with them. The last checkpoint has both.
  const conversation = await harness
    .save()
    .catch(() => (end.status === 'rejected' ? Promise.reject(end.reason) : undefined))
  await harness.close()
  // A server that it left running would change the files, and take validation's ports or answer in its place.
  await lease.slot.computer.endPrograms()
  const summary = end.status === 'fulfilled' ? end.value : undefined
  const handsOver = supervisor.hasDelegated && end.status === 'rejected'
  await store(checkpointer, {
    conversation: async () => conversation,
    workedMs: supervisor.workedMs,
    summary,
    handsOver,
  })
  if (end.status === 'rejected') throw end.reason
}
