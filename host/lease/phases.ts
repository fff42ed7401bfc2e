import type { Extras } from '../../shared/contracts/host-protocol.ts'
import type { CommandResult } from '../../shared/contracts/receipts.ts'
import { OxfleetError } from '../../shared/errors.ts'
import { describeFailedCommand } from '../../shared/failed-command.ts'
import { noteFiles, type SetupEffect } from '../workspace/capture.ts'
import { type Clone, checkOut, restoreSubmodules, rewriteOwnFiles } from '../workspace/clone.ts'
import { cloneBase } from '../workspace/clone-base.ts'
import type { Lease } from './work-lease.ts'

const optionsFor = ({ assignment, outbox, stop }: Lease, phase: 'setup' | 'validate') => ({
  signal: stop.signal,
  timeoutMs: assignment.timeouts.commandMs,
  onText: (text: string) => outbox.emit({ type: 'harness.terminal', data: { phase, callId: null, text } }),
})

/** All that comes before the harness: the clone, set up, at the files that the child goes on from. */
export async function makeWorkspace(
  lease: Lease,
  extras: Extras,
  download: (digest: string) => Promise<Buffer>,
) {
  const { assignment, slot, prepared, outbox } = lease
  const { signal, onText } = optionsFor(lease, 'setup')
  if (assignment.isProof && extras.problems.length > 0)
    throw new OxfleetError('source_unavailable', extras.problems.join('\n'))
  for (const text of extras.problems) outbox.emit({ type: 'host.notice', data: { text } })

  const onBase =
    assignment.setup.length > 0 ? await prepared.copyTo(slot, assignment, extras, onText, signal) : undefined
  if (!onBase) await cloneBase(slot, assignment, extras, signal)
  const clone = await checkOut(slot, assignment, onBase, download, signal)
  const setup = onBase && clone.files !== onBase.before ? await setUpAgain(lease, clone, onBase) : onBase
  const patch = assignment.checkpoint?.manifest.submodulePatch
  if (patch) await restoreSubmodules(slot, patch, signal)
  return { clone, setup }
}

/** Installs what a harness has added to a manifest. That can run the harness's code, so it gets no secret. */
async function setUpAgain(lease: Lease, clone: Clone, onBase: SetupEffect): Promise<SetupEffect> {
  const { assignment, slot, outbox, stop } = lease
  const { start, files, conflicts } = clone
  const hasOwnFiles = files !== start
  const lacksSecrets = Object.keys(assignment.secrets.setup).length > 0
  const results = await slot.runAll(assignment.setup, optionsFor(lease, 'setup'))
  const failed = results.find(({ exitCode }) => exitCode !== 0)
  // Half-finished work or a conflict can break setup, and only the harness can mend that.
  if (failed && !hasOwnFiles && !conflicts && !lacksSecrets)
    throw new OxfleetError('setup_failed', describeFailedCommand(failed))
  if (failed) {
    const cause = lacksSecrets ? `, where it has no secrets as it had on ${onBase.before.slice(0, 10)}` : ''
    const text = `Setup failed on the ${hasOwnFiles ? 'restored' : 'merged'} files${cause}, and work goes on.`
    outbox.emit({ type: 'host.notice', data: { text } })
  }
  if (hasOwnFiles) await rewriteOwnFiles(slot, clone, stop.signal)
  return { before: files, after: await noteFiles(slot, start, stop.signal) }
}

export const validate = (lease: Lease): Promise<CommandResult[]> =>
  lease.slot.runAll(lease.assignment.validate, {
    ...optionsFor(lease, 'validate'),
    env: lease.assignment.secrets.validate,
  })
