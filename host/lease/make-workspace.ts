import type { Destination } from '../../shared/contracts/computer-terms.ts'
import type { Extras } from '../../shared/contracts/host-protocol.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { describeFailedCommand } from '../../shared/lifecycle/feedback.ts'
import { noteFiles, type SetupEffect } from '../workspace/capture.ts'
import { type Clone, checkOut, restoreSubmodules, rewriteOwnFiles } from '../workspace/clone.ts'
import type { Checked } from '../workspace/slot.ts'
import type { Lease } from './work-lease.ts'

export type Download = (digest: string) => Promise<Buffer>

interface Workspace {
  clone: Clone
  setup: SetupEffect | undefined
  /** The public hosts that setup needed. */
  hosts: Destination[]
}

export const optionsFor = ({ assignment, outbox, stop }: Lease, phase: 'setup' | 'validate') => ({
  signal: stop.signal,
  timeoutMs: assignment.timeouts.commandMs,
  onText: (text: string) => outbox.emit({ type: 'harness.terminal', data: { phase, callId: null, text } }),
})

export const notify = ({ outbox }: Lease, text: string) =>
  outbox.emit({ type: 'host.notice', data: { text } })

/** All that comes before the harness: the clone, set up, at the files that the child goes on from. */
export async function makeWorkspace(lease: Lease, extras: Extras, download: Download): Promise<Workspace> {
  const { assignment, slot, stop } = lease
  if (assignment.isProof && extras.problems.length > 0)
    throw new OxfleetError('source_unavailable', extras.problems.join('\n'))
  for (const text of extras.problems) notify(lease, text)

  const open = (isPrepared: boolean) => openClone(lease, extras, download, isPrepared)
  const first = await open(true)
  const workspace =
    first.setup && first.setup.before !== first.clone.files ? await setUpAgain(lease, first, open) : first
  const patch = assignment.checkpoint?.manifest.submodulePatch
  if (patch) await restoreSubmodules(slot, patch, stop.signal)
  return workspace
}

/** Unless `isPrepared`, the clone is as it was before setup. */
export async function openClone(
  lease: Lease,
  extras: Extras,
  download: Download,
  isPrepared: boolean,
): Promise<Workspace> {
  const { assignment, slot, prepared } = lease
  const { signal, onText } = optionsFor(lease, 'setup')
  const onRefused = (host: string) => lease.outbox.reportRefused(host)
  const terms = isPrepared ? assignment : { ...assignment, setup: [] }
  const { effect: setup, hosts } = await prepared.start(slot, terms, extras, { signal, onText, onRefused })
  return { clone: await checkOut(slot, assignment, setup, download, signal), setup, hosts }
}

/** On files that a harness has had a hand in, setup gets no secret, and only the public hosts that it needed for the base. */
export async function runSetup(lease: Lease, hosts: Destination[]): Promise<Checked> {
  const { assignment, slot } = lease
  let checked: Checked = { results: [] }
  await slot.computer.reaching(hosts, async () => {
    checked = await slot.runAll(assignment.setup, optionsFor(lease, 'setup'))
  })
  return checked
}

/** Installs what a harness has added to a manifest. */
async function setUpAgain(
  lease: Lease,
  { clone: first, hosts }: Workspace,
  open: (isPrepared: boolean) => Promise<Workspace>,
): Promise<Workspace> {
  const { assignment, slot, stop } = lease
  const findFailure = async () => (await runSetup(lease, hosts)).failed
  let clone = first
  if (await findFailure()) {
    // It may have taken the good result apart, or be unable to run on top of that.
    const needsSecrets = Object.keys(assignment.secrets.setup).length > 0
    notify(
      lease,
      needsSecrets
        ? 'Setup failed on the changed files, where it has no secrets. Work goes on with what it made of the base commit.'
        : 'Setup failed on top of its own result, so it runs in a fresh clone.',
    )
    clone = (await open(needsSecrets)).clone
    const failed = needsSecrets ? undefined : await findFailure()
    // Half-finished work or a conflict can break setup, and only the harness can mend that.
    if (failed && clone.files === clone.start && !clone.conflicts)
      throw new OxfleetError('setup_failed', describeFailedCommand(failed))
    if (failed)
      notify(
        lease,
        `Setup failed on the ${clone.conflicts ? 'conflicting' : 'restored'} files, and work goes on.`,
      )
  }
  if (clone.files !== clone.start) await rewriteOwnFiles(slot, clone, stop.signal)
  return {
    clone,
    hosts,
    setup: { before: clone.files, after: await noteFiles(slot, clone.start, stop.signal) },
  }
}
