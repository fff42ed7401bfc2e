import { randomUUID } from 'node:crypto'
import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { OxfleetError } from '../../../shared/errors/errors.ts'
import { makeWorkFolder, removeFolder } from '../../sandbox/folders.ts'
import type { Sandbox } from '../../sandbox/sandbox.ts'
import { Server } from './server.ts'
import { type Settings, seedState, serverEnv } from './settings.ts'

/** OpenCode's own launcher works only after its install script has run, and npm may not run those. */
export function findOpenCode(): string {
  const require = createRequire(createRequire(import.meta.url).resolve('opencode-ai/package.json'))
  const base = `opencode-${process.platform}-${process.arch}`
  const isLinux = process.platform === 'linux'
  const lacksAvx2 =
    isLinux && process.arch === 'x64' && !/\bavx2\b/.test(readFileSync('/proc/cpuinfo', 'utf8'))
  const name = `${base}${lacksAvx2 ? '-baseline' : ''}${existsSync('/etc/alpine-release') ? '-musl' : ''}`
  try {
    return join(dirname(require.resolve(`${name}/package.json`)), 'bin/opencode')
  } catch {
    throw new OxfleetError(
      'program_missing',
      `The package ${name} is not installed. Install Oxfleet again, with its optional dependencies.`,
    )
  }
}

/** How long an empty server waits for its dispatch's next child. Starting one costs seconds of CPU. */
const LINGER_MS = 10_000

export interface ServerShare {
  server: Server
  /** A server that could not forget the conversation takes no other. */
  leave(isClean: boolean): Promise<void>
}

interface Shared {
  dispatchId: string
  settings: string
  server: Server
  folder: string
  users: number
  isRetired: boolean
  linger?: NodeJS.Timeout
}

/** Shares the children of one dispatch in as few OpenCode processes as their pool allows. */
export class ServerPool {
  readonly #shared = new Set<Shared>()
  readonly #stopping = new Set<Promise<void>>()

  take(dispatchId: string, sandbox: Sandbox, settings: Settings, perProcess: number): ServerShare {
    const key = JSON.stringify(settings)
    const canTake = (shared: Shared) =>
      shared.dispatchId === dispatchId &&
      shared.settings === key &&
      shared.users < perProcess &&
      !shared.isRetired &&
      !shared.server.gone.aborted
    const shared = [...this.#shared].find(canTake) ?? this.#start(dispatchId, sandbox, settings)
    shared.users += 1
    clearTimeout(shared.linger)
    return {
      server: shared.server,
      leave: async (isClean) => {
        shared.users -= 1
        shared.isRetired ||= !isClean
        if (shared.users > 0) return
        if (shared.isRetired) await this.#stop(shared)
        else shared.linger = setTimeout(() => this.#stop(shared), LINGER_MS)
      },
    }
  }

  /** Stops the servers that nobody is in: a dispatch's, or all. */
  async stopIdle(dispatchId?: string): Promise<void> {
    for (const shared of this.#shared) {
      if (shared.users === 0 && shared.dispatchId === (dispatchId ?? shared.dispatchId)) {
        void this.#stop(shared)
      }
    }
    await Promise.all(this.#stopping)
  }

  #start(dispatchId: string, sandbox: Sandbox, settings: Settings): Shared {
    const folder = join(sandbox.root, `server-${randomUUID()}`)
    const server = new Server(async (args, bridgeUrl, password) => {
      await makeWorkFolder(folder)
      await seedState(folder, sandbox.owner)
      const apart = await sandbox.setApart(findOpenCode(), folder)
      return apart.launch(args, serverEnv(settings, apart.folder, bridgeUrl, password))
    })
    const shared = {
      dispatchId,
      settings: JSON.stringify(settings),
      server,
      folder,
      users: 0,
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
      .then(() => removeFolder(shared.folder))
      // What cannot be removed now is removed when the host stops or starts.
      .catch(() => {})
      .finally(() => this.#stopping.delete(stopping))
    this.#stopping.add(stopping)
    return stopping
  }
}
