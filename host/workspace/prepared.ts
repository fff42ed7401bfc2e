import { randomUUID } from 'node:crypto'
import { mkdir, rename } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import type { Assignment, Extras } from '../../shared/contracts/host-protocol.ts'
import { digestOfJson } from '../../shared/runtime/digest.ts'
import { unlessAborted } from '../../shared/runtime/timing.ts'
import { removeFolder } from '../sandbox/folders.ts'
import type { Sandbox } from '../sandbox/sandbox.ts'
import { refreshIndex } from './clone-base.ts'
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
  /** Those that wait for it or have started from it. */
  users: Set<Onlooker>
  isReady: boolean
}

export const preparedIn = (folder: string): string => join(folder, 'prepared')

/** Clones each base commit and runs `setup` on it once, where no harness ever is. Each child starts from the result. */
export class Prepared {
  /** The one that was used last comes last. */
  readonly #entries = new Map<string, Entry>()

  /** Starts the slot's computer with a clone that has been set up. */
  async start(slot: Slot, assignment: Assignment, extras: Extras, user: Onlooker): Promise<SetUp> {
    const { isConfined, overlays } = slot.sandbox
    // Installed programs note where they are, and with no sandbox a copy would be somewhere else.
    // A bare checkout is made more quickly than it is copied.
    if (!isConfined || (assignment.setup.length === 0 && !overlays)) {
      await slot.start()
      return setUp(slot, assignment, extras, user)
    }
    const { original, giveBack, forget } = this.#borrow(slot.sandbox, assignment, extras, user)
    const { folder, ...result } = await unlessAborted(original, user.signal).catch(async (error) => {
      await giveBack()
      throw error
    })
    await slot.start({ folder, giveBack }).catch((error) => {
      forget()
      throw error
    })
    if (!overlays) await refreshIndex(slot, user.signal)
    return result
  }

  #borrow(sandbox: Sandbox, given: Assignment, extras: Extras, user: Onlooker) {
    const isOwn = given.setup.some((command) => /OXFLEET_(TASK_ID|GENERATION)/.test(command))
    const assignment = isOwn ? given : { ...given, taskId: '', generation: 0 }
    const { repositoryKey, setupCommit, baseCommit, baseRef, setup, env, secrets, taskId, generation } =
      assignment
    const { network, limits, identity } = assignment
    const key = digestOfJson([
      [
        repositoryKey,
        setupCommit,
        baseCommit === setupCommit,
        baseRef,
        extras.lfs && baseCommit,
        extras,
        identity,
      ],
      setup.length > 0 && [setup, env, secrets, taskId, generation, network, limits],
    ])
    const entry = this.#entries.get(key) ?? this.#begin(key, sandbox, assignment, extras)
    this.#entries.delete(key)
    this.#entries.set(key, entry)
    if (entry.isReady && setup.length > 0)
      user.onText(`Setup has run on ${setupCommit.slice(0, 10)}, and this is a copy of the result.\n`)
    entry.users.add(user)
    const giveBack = async () => {
      entry.users.delete(user)
      if (entry.users.size === 0 && !entry.isReady) this.#forget(key, entry)
      const isSpent = entry.users.size === 0 && this.#entries.get(key) !== entry
      await (isSpent ? discard(entry) : this.#trim())
    }
    return { original: entry.original, giveBack, forget: () => this.#forget(key, entry) }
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
    for (const [, entry] of idle) await discard(entry)
  }
}

async function discard({ stop, original }: Entry): Promise<void> {
  stop.abort()
  const made = await original.catch(() => undefined)
  if (made) await removeFolder(made.folder)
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
    if (sandbox.overlays) await refreshIndex(slot, all.signal)
    await slot.stop()
    const folder = join(preparedIn(dirname(sandbox.root)), id)
    await mkdir(dirname(folder), { recursive: true, mode: 0o700 })
    await rename(slot.folder, folder)
    return { folder, ...result }
  } finally {
    await slot.remove()
  }
}
