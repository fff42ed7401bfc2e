import { chmod, lstat, readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { execa } from 'execa'
import type { Destination } from '../../shared/contracts/computer-terms.ts'
import type { Assignment, Extras } from '../../shared/contracts/host-protocol.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { describeFailedCommand } from '../../shared/lifecycle/feedback.ts'
import { Redactor } from '../../shared/text/redact.ts'
import { noteFiles, type SetupEffect } from './capture.ts'
import { cloneBase } from './clone-base.ts'
import type { CommandOptions, Slot } from './slot.ts'

/**
 * Writes over the secrets in every file below `folder`, with as many x's, so that a binary file stays whole. It runs outside
 * the sandbox, where nothing is running, and follows no link.
 */
export async function blankSecrets(folder: string, secrets: readonly string[]): Promise<void> {
  const { forms } = new Redactor(secrets)
  if (forms.length === 0) return
  const options = { cwd: folder, input: forms.join('\n'), env: { LC_ALL: 'C' }, reject: false }
  const found = await execa('grep', ['-rlF', '--null', '-D', 'skip', '-f', '-', '.'], options)
  if (found.exitCode !== 0 && found.exitCode !== 1) throw found
  for (const name of found.stdout.split('\0').filter(Boolean)) {
    const path = join(folder, name)
    const [content, { mode }] = await Promise.all([readFile(path), lstat(path)])
    for (const form of forms) {
      for (let at = content.indexOf(form); at !== -1; at = content.indexOf(form, at + 1)) {
        content.fill('x', at, at + Buffer.byteLength(form))
      }
    }
    await chmod(path, 0o600)
    await writeFile(path, content)
    await chmod(path, mode)
  }
}

export interface SetUp {
  effect: SetupEffect | undefined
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
  if (setup.length === 0) return { effect: undefined, hosts: [] }
  const hosts = await slot.computer.reaching('any', async () => {
    const { failed } = await slot.runAll(setup, {
      ...options,
      env: secrets.setup,
      timeoutMs: timeouts.commandMs,
    })
    if (failed) throw new OxfleetError('setup_failed', describeFailedCommand(failed))
  })
  // A secret that setup wrote down, as in an .npmrc, must not reach the harness that way.
  const withheld = Object.values(secrets.setup).filter(
    (value) => !Object.values(secrets.harness).includes(value),
  )
  await blankSecrets(slot.folder, withheld)
  return { hosts, effect: { before: setupCommit, after: await noteFiles(slot, setupCommit, options.signal) } }
}
