import { randomUUID } from 'node:crypto'
import { mkdir, rename } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { execa } from 'execa'
import type { Assignment, Extras } from '../../shared/contracts/host-protocol.ts'
import { messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import { digestOfJson } from '../../shared/runtime/digest.ts'
import { unlessAborted } from '../../shared/runtime/timing.ts'
import { removeFolder } from '../sandbox/folders.ts'
import { type Sandbox, WRITABLE } from '../sandbox/sandbox.ts'
import { type SetUp, setUp } from './set-up.ts'
import { Slot } from './slot.ts'

/** How many are kept that nobody is using. */
const KEPT = 3

interface Original extends SetUp {
  folder: string
}

/** A lease that waits for setup. */
export interface Onlooker {
  signal: AbortSignal
  onText(text: string): void
  onRefused(host: string): void
}

interface Entry {
  original: Promise<Original>
  stop: AbortController
  /** Those that wait for it or are copying it. */
  users: Set<Onlooker>
  isReady: boolean
}

export const preparedIn = (folder: string): string => join(folder, 'prepared')

/** Runs `setup` once for each base commit, where no harness ever is, and gives each child a copy of the result. */
export class Prepared {
  /** The one that was used last comes last. */
  readonly #entries = new Map<string, Entry>()

  async copyTo(slot: Slot, given: Assignment, extras: Extras, user: Onlooker): Promise<SetUp> {
    // Installed programs note where they are, and with no sandbox a copy would be somewhere else.
    if (!slot.sandbox.isConfined) return setUp(slot, given, extras, user)
    const isOwn = given.setup.some((command) => /OXFLEET_(TASK_ID|GENERATION)/.test(command))
    const assignment = isOwn ? given : { ...given, taskId: '', generation: 0 }
    const { repositoryKey, setupCommit, baseCommit, baseRef, setup, env, secrets, taskId, generation } =
      assignment
    const { network, limits, identity } = assignment
    const key = digestOfJson([
      [repositoryKey, setupCommit, baseRef, extras.lfs && baseCommit, extras],
      [setup, env, secrets, taskId, generation, network, limits, identity],
    ])
    const entry = this.#entries.get(key) ?? this.#begin(key, slot.sandbox, assignment, extras)
    this.#entries.delete(key)
    this.#entries.set(key, entry)
    if (entry.isReady)
      user.onText(`Setup has run on ${setupCommit.slice(0, 10)}, and this is a copy of the result.\n`)
    entry.users.add(user)
    try {
      const { folder, ...result } = await unlessAborted(entry.original, user.signal)
      for (const name of WRITABLE) {
        await execa('cp', ['-a', `${join(folder, name)}/.`, join(slot.folder, name)]).catch((error) => {
          this.#forget(key, entry)
          throw new OxfleetError(
            'workspace_failed',
            `The result of setup could not be copied: ${messageOf(error)}`,
          )
        })
      }
      return result
    } finally {
      entry.users.delete(user)
      if (entry.users.size === 0 && !entry.isReady) {
        this.#forget(key, entry)
        entry.stop.abort()
        await entry.original.catch(() => {})
      }
      await this.#trim()
    }
  }

  #begin(key: string, sandbox: Sandbox, assignment: Assignment, extras: Extras): Entry {
    const [stop, users] = [new AbortController(), new Set<Onlooker>()]
    const all: Onlooker = {
      signal: stop.signal,
      onText(text) {
        for (const user of users) user.onText(text)
      },
      onRefused(host) {
        for (const user of users) user.onRefused(host)
      },
    }
    const entry: Entry = {
      stop,
      users,
      isReady: false,
      original: prepare(sandbox, assignment, extras, all),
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
  all: Onlooker,
): Promise<Original> {
  const id = randomUUID()
  const slot = new Slot(sandbox, { ...assignment, childId: id }, all)
  try {
    await slot.start()
    const result = await setUp(slot, assignment, extras, all)
    await slot.stop()
    const folder = join(preparedIn(dirname(sandbox.root)), id)
    await mkdir(dirname(folder), { recursive: true, mode: 0o700 })
    await rename(slot.folder, folder)
    return { folder, ...result }
  } finally {
    await slot.remove()
  }
}
