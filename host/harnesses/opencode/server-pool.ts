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

/** Starting a server costs seconds of CPU. So an empty one waits for another child, and the host's last one waits for longer. */
const LINGER_MS = 10_000
const STAY_WARM_MS = 600_000
/** An older one takes on no other dispatch, so that what it may leak is given back. */
const isYoung = ({ startedAt }: Shared): boolean => Date.now() - startedAt < 3_600_000

export interface ServerShare {
  server: Server
  /** A server that could not forget the conversation takes no other. */
  leave(isClean: boolean): Promise<void>
}

interface Shared {
  dispatchId: string
  sandbox: Sandbox
  settings: string
  server: Server
  folder: string
  startedAt: number
  users: number
  isRetired: boolean
  linger?: NodeJS.Timeout
}

/** Shares the children of one dispatch in as few OpenCode processes as their pool allows. An empty process goes on to the next dispatch. */
export class ServerPool {
  readonly #shared = new Set<Shared>()
  readonly #stopping = new Set<Promise<void>>()
  #warm: Shared | undefined

  take(dispatchId: string, sandbox: Sandbox, settings: Settings, perProcess: number): ServerShare {
    const key = JSON.stringify(settings)
    const fitting = [...this.#shared].filter(
      (shared) =>
        shared.sandbox === sandbox &&
        shared.settings === key &&
        !shared.isRetired &&
        !shared.server.gone.aborted,
    )
    const shared =
      fitting.find((shared) => shared.dispatchId === dispatchId && shared.users < perProcess) ??
      fitting.find((shared) => shared.users === 0 && isYoung(shared)) ??
      this.#start(dispatchId, sandbox, settings)
    shared.dispatchId = dispatchId
    shared.users += 1
    clearTimeout(shared.linger)
    return {
      server: shared.server,
      leave: async (isClean) => {
        shared.users -= 1
        shared.isRetired ||= !isClean
        if (shared.users > 0) return
        if (shared.isRetired || shared.server.gone.aborted) await this.#stop(shared)
        else this.#linger(shared)
      },
    }
  }

  /** Stops the servers that nobody is in. */
  async stopIdle(): Promise<void> {
    for (const shared of this.#shared) if (shared.users === 0) void this.#stop(shared)
    await Promise.all(this.#stopping)
  }

  #linger(last: Shared): void {
    const stopIn = (shared: Shared, ms: number) => {
      clearTimeout(shared.linger)
      shared.linger = setTimeout(() => this.#stop(shared), ms)
    }
    if (isYoung(last)) {
      if (this.#warm?.users === 0 && this.#shared.has(this.#warm)) stopIn(this.#warm, LINGER_MS)
      this.#warm = last
    }
    stopIn(last, isYoung(last) ? STAY_WARM_MS : LINGER_MS)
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
      ...{ dispatchId, sandbox, server, folder },
      settings: JSON.stringify(settings),
      startedAt: Date.now(),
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
