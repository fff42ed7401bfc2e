import { join } from 'node:path'
import { readChain } from '../../shared/contracts/blob-chain.ts'
import type { Assignment, Extras, Outcome } from '../../shared/contracts/host-protocol.ts'
import { hasCode, OxfleetError } from '../../shared/errors/errors.ts'
import { describeConflicts } from '../../shared/lifecycle/feedback.ts'
import type { ControlPlane } from '../control-plane/control-plane.ts'
import type { Relay } from '../control-plane/relay.ts'
import type { Harness, Inbox } from '../harnesses/contract/harness.ts'
import type { Harnesses } from '../harnesses/harnesses.ts'
import { putFile } from '../sandbox/folders.ts'
import type { Clone } from '../workspace/clone.ts'
import { fetchSource, leasePath } from '../workspace/fetch-source.ts'
import type { Leftovers } from '../workspace/leftovers.ts'
import { findLeftovers, markBeginning, setAside } from '../workspace/leftovers.ts'
import type { Prepared } from '../workspace/prepared.ts'
import type { Slot } from '../workspace/slot.ts'
import { Checkpointer } from './checkpointer.ts'
import type { Download } from './make-workspace.ts'
import { makeWorkspace } from './make-workspace.ts'
import type { Outbox } from './outbox.ts'
import { unpackConversation } from './stored-conversation.ts'
import { Supervisor } from './supervisor.ts'
import { CleanValidation } from './validate-commit.ts'

export interface Lease {
  assignment: Assignment
  plane: ControlPlane
  relay: Relay
  harnesses: Harnesses
  prepared: Prepared
  slot: Slot
  outbox: Outbox
  inbox: Inbox
  /** Ends the work, which is then checkpointed. It is aborted along with `fence`. */
  stop: AbortController
  /** The lease is lost, so nothing more can be stored. */
  fence: AbortSignal
}

/** How often a harness that has a conversation is told to clear up, before its attempt fails for that. */
const MAX_REMINDERS = 2

/** Has the harness do the work, unless that is done already, and validates the commit. Any other end is thrown. */
export async function workLease(lease: Lease): Promise<Outcome> {
  const { assignment, plane, slot } = lease
  const { signal } = lease.stop
  const download = (digest: string) => plane.call(`${leasePath(assignment)}/blobs/${digest}`, { signal })
  const extras = await fetchSource(
    plane,
    slot.sandbox.mirrors.get(assignment.repositoryKey),
    assignment,
    signal,
  )
  const { head, ignored } = await doWork(lease, extras, download)
  const validated = head ? await new CleanValidation(lease, extras, download, head).run() : { validation: [] }
  return { kind: 'worked', ...validated, ignored, binding: assignment.binding }
}

/** Gives the checkpoint that holds the finished work. */
async function doWork(lease: Lease, extras: Extras, download: Download) {
  const { assignment, relay, slot, outbox } = lease
  const { mergeSummary, feedback, checkpoint } = assignment
  const resumed = checkpoint?.manifest
  const isFinished = resumed !== undefined && resumed.summary !== null
  if (isFinished && feedback === null) {
    await outbox.send({ kind: 'started' })
    return { head: checkpoint, ignored: [] }
  }

  const supervisor = new Supervisor(assignment, outbox)
  const looks: Leftovers[] = []
  let start = assignment.baseCommit
  async function look(): Promise<Leftovers> {
    const found = await findLeftovers(slot, start, lease.fence)
    looks.push(found)
    return found
  }
  const open = () =>
    lease.harnesses.open({
      ...{ assignment, slot, inbox: lease.inbox, gatewayUrl: relay.url, mcpUrl: relay.mcpUrl },
      emit: (event) => supervisor.emit(event),
      wasCutOff: () => supervisor.wasCutOff,
      awaitCheckpoint: () => supervisor.awaitCheckpoint(),
      lastRequest: () => supervisor.lastRequest,
      lastEnding: () => supervisor.lastEnding,
      findReminder: async () => {
        const { reminder } = await look()
        return looks.length > MAX_REMINDERS ? undefined : reminder
      },
    })
  const mayOnlyMerge = mergeSummary !== null && (isFinished || !resumed)
  let harness = mayOnlyMerge ? undefined : open()
  try {
    const { clone, setup } = await makeWorkspace(lease, extras, download)
    start = clone.start
    await addToBrief(lease, clone)
    if (clone.newConflicts.length > 0) harness ??= open()
    const checkpointer = new Checkpointer({ ...lease, ...clone, setup })
    const saved =
      harness && resumed?.conversation
        ? await readChain(resumed.conversation, download).then(unpackConversation)
        : undefined
    await markBeginning(slot)
    await outbox.send({ kind: 'started' })
    if (harness) {
      await runHarness(
        lease,
        { harness, supervisor, checkpointer, start, saved },
        async () => looks.at(-1) ?? look(),
      )
    } else
      await checkpointer.store({
        conversation: async () => undefined,
        workedMs: 0,
        summary: mergeSummary ?? '',
      })
    return { head: checkpointer.head, ignored: looks.at(-1)?.ignored }
  } finally {
    await harness?.close()
  }
}

/** Tells the harness what only its host knows: what conflicted, and where the log of the last failure is. */
async function addToBrief({ assignment, slot }: Lease, { conflicts, newConflicts }: Clone): Promise<void> {
  const { failureLog, checkpoint } = assignment
  const tell = (text: string) => {
    assignment.brief += `\n\n${text}`
    assignment.feedback &&= `${assignment.feedback}\n\n${text}`
  }
  if (failureLog) {
    await putFile(join(slot.folder, 'given/failure.log'), failureLog)
    tell(`All that the failing command printed is in ${slot.computer.paths.given}/failure.log.`)
  }
  if (conflicts && (newConflicts.length > 0 || !checkpoint?.manifest.conversation))
    tell(`## Conflicts between the tasks that it builds on\n\n${describeConflicts(conflicts)}`)
}

interface Working {
  harness: Harness
  supervisor: Supervisor
  checkpointer: Checkpointer
  start: string
  saved: Buffer | undefined
}

/** However the harness ends, what can be saved of its work is stored before this returns or throws. */
async function runHarness(
  { relay, slot, outbox, stop, fence }: Lease,
  { harness, supervisor, checkpointer, start, saved }: Working,
  findLeft: () => Promise<Leftovers>,
): Promise<void> {
  async function work(): Promise<string> {
    const summary = await supervisor.work({ harness, relay, checkpointer }, saved, stop)
    const { problem, large } = await findLeft()
    if (!problem) return summary
    await setAside(slot, start, large, fence)
    throw new OxfleetError(problem.code, problem.message)
  }
  const [end] = await Promise.allSettled([work()])
  fence.throwIfAborted()
  if (end.status === 'rejected') {
    if (hasCode(end.reason, 'interrupted') || !supervisor.hasBegun) throw end.reason
    await outbox.send({ kind: 'saving' })
  }
  // Unfinished files are worth storing only with the conversation that agrees with them. The last checkpoint has both.
  const conversation = await harness
    .save()
    .catch(() => (end.status === 'rejected' ? Promise.reject(end.reason) : undefined))
  await harness.close()
  // A server that it left running would change the files.
  await slot.computer.endPrograms()
  await checkpointer.store({
    conversation: async () => conversation,
    workedMs: supervisor.workedMs,
    summary: end.status === 'fulfilled' ? end.value : undefined,
    handsOver: supervisor.hasDelegated && end.status === 'rejected',
  })
  if (end.status === 'rejected') throw end.reason
}
