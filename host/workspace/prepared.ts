import { randomUUID } from 'node:crypto'
import { mkdir, rename } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { execa } from 'execa'
import type { Assignment, Extras } from '../../shared/contracts/host-protocol.ts'
import { digestOfJson } from '../../shared/digest.ts'
import { messageOf, OxfleetError } from '../../shared/errors.ts'
import { describeFailedCommand } from '../../shared/failed-command.ts'
import { Redactor } from '../../shared/redact.ts'
import { unlessAborted } from '../../shared/timing.ts'
import type { Sandbox } from '../sandbox/sandbox.ts'
import { noteFiles, type SetupEffect } from './capture.ts'
import { cloneBase } from './clone-base.ts'
import { removeFolder } from './folders.ts'
import { findFilesWith, findLinksInto, overwrite, relocate, type Traces } from './relocate.ts'
import { makeSlotFolders, Slot, WRITABLE } from './slot.ts'

/** How many are kept that nobody is using. */
const KEPT = 3

interface Original {
  folder: string
  traces: Traces
  effect: SetupEffect
}

interface Entry {
  original: Promise<Original>
  stop: AbortController
  /** Those that wait for it or are copying it, each by where its output goes. */
  users: Set<(text: string) => void>
  isReady: boolean
}

export const preparedIn = (folder: string): string => join(folder, 'prepared')

/** Runs `setup` once for each base commit, where no harness ever is, and gives each child a copy of the result. */
export class Prepared {
  /** The one that was used last comes last. */
  readonly #entries = new Map<string, Entry>()

  async copyTo(
    slot: Slot,
    given: Assignment,
    extras: Extras,
    onText: (text: string) => void,
    signal: AbortSignal,
  ): Promise<SetupEffect> {
    const isOwn = given.setup.some((command) => /OXFLEET_(TASK_ID|GENERATION)/.test(command))
    const assignment = isOwn ? given : { ...given, taskId: '', generation: 0 }
    const { sandbox, repositoryKey, setupCommit, baseCommit, setup, env, secrets, taskId, generation } =
      assignment
    const key = digestOfJson([
      sandbox,
      repositoryKey,
      setupCommit,
      extras.lfs && baseCommit,
      extras,
      setup,
      env,
      secrets,
      taskId,
      generation,
    ])
    const entry = this.#entries.get(key) ?? this.#begin(key, slot.sandbox, assignment, extras)
    this.#entries.delete(key)
    this.#entries.set(key, entry)
    if (entry.isReady)
      onText(`Setup has run on ${setupCommit.slice(0, 10)}, and this is a copy of the result.\n`)
    entry.users.add(onText)
    try {
      const { folder, traces, effect } = await unlessAborted(entry.original, signal)
      for (const name of WRITABLE) {
        await execa('cp', ['-a', `${join(folder, name)}/.`, join(slot.folder, name)]).catch((error) => {
          this.#forget(key, entry)
          throw new OxfleetError(
            'workspace_failed',
            `The result of setup could not be copied: ${messageOf(error)}`,
          )
        })
      }
      await relocate(slot.folder, traces, slot.inside.folder)
      return effect
    } finally {
      entry.users.delete(onText)
      if (entry.users.size === 0 && !entry.isReady) {
        this.#forget(key, entry)
        entry.stop.abort()
        await entry.original.catch(() => {})
      }
      await this.#trim()
    }
  }

  #begin(key: string, sandbox: Sandbox, assignment: Assignment, extras: Extras): Entry {
    const [stop, users] = [new AbortController(), new Set<(text: string) => void>()]
    const tell = (text: string) => {
      for (const user of users) user(text)
    }
    const entry: Entry = {
      stop,
      users,
      isReady: false,
      original: prepare(sandbox, assignment, extras, tell, stop.signal),
    }
    entry.original.then(
      () => Object.assign(entry, { isReady: true }),
      () => this.#forget(key, entry),
    )
    return entry
  }

  #forget(key: string, entry: Entry): void {
    if (this.#entries.get(key) === entry) this.#entries.delete(key)
  }

  async #trim(): Promise<void> {
    const idle = [...this.#entries]
      .filter(([, { isReady, users }]) => isReady && users.size === 0)
      .slice(0, -KEPT)
    for (const [key] of idle) this.#entries.delete(key)
    for (const [, { original }] of idle) await removeFolder((await original).folder)
  }
}

async function prepare(
  sandbox: Sandbox,
  assignment: Assignment,
  extras: Extras,
  onText: (text: string) => void,
  signal: AbortSignal,
): Promise<Original> {
  const { setup, setupCommit, secrets, timeouts } = assignment
  const id = randomUUID()
  const slot = new Slot(sandbox, { ...assignment, dispatchId: id, childId: id })
  try {
    await makeSlotFolders(slot.folder, sandbox.owner)
    await cloneBase(slot, assignment, extras, signal)
    const results = await slot.runAll(setup, {
      env: secrets.setup,
      timeoutMs: timeouts.commandMs,
      onText,
      signal,
    })
    const failed = results.find(({ exitCode }) => exitCode !== 0)
    if (failed) throw new OxfleetError('setup_failed', describeFailedCommand(failed))
    await sandbox.endStrays(slot)

    // A secret that setup wrote down, as in an .npmrc, must not reach the harness that way.
    const withheld = Object.values(secrets.setup).filter(
      (value) => !Object.values(secrets.harness).includes(value),
    )
    const { forms } = new Redactor(withheld)
    const blanks = forms.map((form): [string, string] => [form, 'x'.repeat(Buffer.byteLength(form))])
    for (const file of await findFilesWith(slot.folder, forms))
      await overwrite(join(slot.folder, file), blanks)

    const effect = { before: setupCommit, after: await noteFiles(slot, setupCommit, signal) }
    const path = slot.inside.folder
    const [files, links] = await Promise.all([
      findFilesWith(slot.folder, [path]),
      findLinksInto(slot.folder, path),
    ])
    const folder = join(preparedIn(dirname(sandbox.root)), id)
    await mkdir(dirname(folder), { recursive: true, mode: 0o700 })
    await rename(slot.folder, folder)
    const isCopied = (name: string) => WRITABLE.some((copied) => name.startsWith(`./${copied}/`))
    return { folder, effect, traces: { path, files: files.filter(isCopied), links: links.filter(isCopied) } }
  } finally {
    await slot.remove()
  }
}
