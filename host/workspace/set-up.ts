import type { Destination } from '../../shared/contracts/computer-terms.ts'
import type { Assignment, Extras } from '../../shared/contracts/host-protocol.ts'
import { OxfleetError } from '../../shared/errors.ts'
import { describeFailedCommand } from '../../shared/failed-command.ts'
import { blankSecrets } from './blank-secrets.ts'
import { noteFiles, type SetupEffect } from './capture.ts'
import { cloneBase } from './clone-base.ts'
import type { CommandOptions, Slot } from './slot.ts'

export interface SetUp {
  effect: SetupEffect
  /** The public hosts that it needed. */
  hosts: Destination[]
}

/** Makes the clone and runs `setup` on it. No harness has had a hand in those files, so it gets its secrets and any public host. */
export async function setUp(
  slot: Slot,
  assignment: Assignment,
  extras: Extras,
  options: Pick<CommandOptions, 'onText' | 'signal'>,
): Promise<SetUp> {
  const { setup, setupCommit, secrets, timeouts } = assignment
  await cloneBase(slot, assignment, extras, options.signal)
  const hosts = await slot.computer.reaching('any', async () => {
    const results = await slot.runAll(setup, {
      ...options,
      env: secrets.setup,
      timeoutMs: timeouts.commandMs,
    })
    const failed = results.find(({ exitCode }) => exitCode !== 0)
    if (failed) throw new OxfleetError('setup_failed', describeFailedCommand(failed))
  })
  // A secret that setup wrote down, as in an .npmrc, must not reach the harness that way.
  const withheld = Object.values(secrets.setup).filter(
    (value) => !Object.values(secrets.harness).includes(value),
  )
  await blankSecrets(slot.folder, withheld)
  return { hosts, effect: { before: setupCommit, after: await noteFiles(slot, setupCommit, options.signal) } }
}
