import { randomUUID } from 'node:crypto'
import { dirname, join } from 'node:path'
import type { Sharing } from '../../sandbox/sandbox.ts'
import { enterDispatchFolder, leaveDispatchFolder } from '../../workspace/folders.ts'
import type { Slot } from '../../workspace/slot.ts'
import { Server } from './server.ts'
import { type Settings, seedState, serverEnv } from './settings.ts'

/** How long an empty server waits for its dispatch's next child. Starting one costs seconds of CPU. */
const LINGER_MS = 10_000

export interface Seat {
  server: Server
  /** How the server must confine this lease's commands, when it shares itself with others. */
  confinement: string[] | undefined
  /** A server that could not forget the conversation takes no other. */
  leave(isClean: boolean): Promise<void>
}

interface Shared {
  dispatchId: string
  settings: string
  server: Server
  folder: string
  seats: number
  isRetired: boolean
  linger?: NodeJS.Timeout
}

/** Seats the children of one dispatch in as few OpenCode processes as can keep them apart. */
export class ServerPool {
  readonly #shared = new Set<Shared>()
  readonly #stopping = new Set<Promise<void>>()

  take(dispatchId: string, slot: Slot, settings: Settings, perProcess: number): Seat {
    const { sharing } = slot.sandbox
    if (!sharing || perProcess === 1) return ownSeat(slot, settings)
    const key = JSON.stringify(settings)
    const hasRoom = (shared: Shared) =>
      shared.dispatchId === dispatchId &&
      shared.settings === key &&
      shared.seats < perProcess &&
      !shared.isRetired &&
      !shared.server.gone.aborted
    const shared = [...this.#shared].find(hasRoom) ?? this.#start(dispatchId, slot, sharing, settings)
    shared.seats += 1
    clearTimeout(shared.linger)
    return {
      server: shared.server,
      confinement: sharing.confineCommand(slot),
      leave: async (isClean) => {
        shared.seats -= 1
        shared.isRetired ||= !isClean
        if (shared.seats > 0) return
        if (shared.isRetired) await this.#stop(shared)
        else shared.linger = setTimeout(() => this.#stop(shared), LINGER_MS)
      },
    }
  }

  /** Stops the servers that nobody is in: a dispatch's, or all. */
  async stopIdle(dispatchId?: string): Promise<void> {
    for (const shared of this.#shared) {
      if (shared.seats === 0 && shared.dispatchId === (dispatchId ?? shared.dispatchId)) {
        void this.#stop(shared)
      }
    }
    await Promise.all(this.#stopping)
  }

  #start(dispatchId: string, slot: Slot, sharing: Sharing, settings: Settings): Shared {
    const { root, owner, tools } = slot.sandbox
    const folder = enterDispatchFolder(root, dispatchId, 'servers', randomUUID())
    const server = new Server(async (args, password) => {
      await seedState(folder, owner)
      const folders = { slots: dirname(slot.folder), mirror: slot.mirror, state: folder }
      return sharing.confineServer(
        folders,
        [tools.opencode, ...args],
        serverEnv(settings, sharing.state, tools.bin, password),
      )
    })
    const shared = {
      dispatchId,
      settings: JSON.stringify(settings),
      server,
      folder,
      seats: 0,
      isRetired: false,
    }
    this.#shared.add(shared)
    return shared
  }

  #stop(shared: Shared): Promise<void> {
    this.#shared.delete(shared)
    clearTimeout(shared.linger)
    const stopping = shared.server
      .stop()
      .then(() => leaveDispatchFolder(shared.folder))
      // What cannot be removed now is removed when the host stops or starts.
      .catch(() => {})
      .finally(() => this.#stopping.delete(stopping))
    this.#stopping.add(stopping)
    return stopping
  }
}

/** A server inside the lease's own sandbox, where it needs keeping from nothing. */
function ownSeat(slot: Slot, settings: Settings): Seat {
  const { sandbox } = slot
  const server = new Server(async (args, password) => {
    await seedState(join(slot.folder, 'state'), sandbox.owner)
    const env = serverEnv(settings, join(slot.inside.folder, 'state'), sandbox.tools.bin, password)
    // OpenCode would look for plugins in the folder that it starts in.
    return sandbox.confine(
      slot,
      ['/bin/sh', '-c', 'cd / && exec "$@"', 'sh', sandbox.tools.opencode, ...args],
      env,
      true,
    )
  })
  return { server, confinement: undefined, leave: () => server.stop().then(() => sandbox.endStrays(slot)) }
}
