import { type ChildProcess, fork } from 'node:child_process'
import type { Server } from 'node:net'
import { OxfleetError } from '../errors/errors.ts'
import { packagePath } from '../runtime/package-root.ts'
import { tail } from '../text/text.ts'
import type { Notice, Order, Start } from './messages.ts'

interface Options extends Omit<RunOptions, 'onStdout' | 'onStderr'> {
  maxBytes?: number
  /** How much of the end of its stderr is kept. */
  saidLength?: number
}

/** Runs a program and keeps what it prints. `stdout` is undefined when that is more than `maxBytes`. */
export async function captureProgram(start: Start, options: Options = {}) {
  const { maxBytes = 0, saidLength = 4000 } = options
  const chunks: Buffer[] = []
  let [bytes, said] = [0, '']
  const ended = await runProgram(start, {
    ...options,
    onStdout(chunk) {
      bytes += chunk.length
      if (bytes <= maxBytes) chunks.push(chunk)
    },
    onStderr(chunk) {
      said = tail(said + chunk, saidLength)
    },
  })
  return { ...ended, stdout: bytes <= maxBytes ? Buffer.concat(chunks) : undefined, said: said.trim() }
}

const GRACE_MS = 5000

export interface Listeners {
  onStdout(chunk: Buffer): void
  onStderr(chunk: Buffer): void
  onServer?(server: Server): void
}

export interface Running {
  /** Its exit code, or null after a signal. Rejects when it could not be started, and with `interrupted` when the launcher is lost. */
  ended: Promise<number | null>
  /** To the stdin that it holds. */
  write(text: string): void
  kill(signal?: NodeJS.Signals): void
}

/**
 * Node starts a program by forking, which stops the event loop for longer the more memory the process has: about 10 ms in a
 * server at work. So a small process does it for us.
 */
class Launcher {
  isLost = false
  readonly #process: ChildProcess
  readonly #open = new Map<number, (notice: Notice | { kind: 'lost' }, server?: Server) => void>()
  #lastId = 0

  constructor() {
    this.#process = fork(packagePath('dist/shared/launch/launcher.js'), {
      execArgv: ['--max-semi-space-size=1', '--no-opt'],
      env: { LD_LIBRARY_PATH: process.env.LD_LIBRARY_PATH },
      cwd: '/',
      detached: true,
      serialization: 'advanced',
      // It ends when its stdin does.
      stdio: ['pipe', 'ignore', 'ignore', 'ipc'],
    })
    const lose = () => {
      this.isLost = true
      for (const hear of this.#open.values()) hear({ kind: 'lost' })
    }
    this.#process.on('message', (notice: Notice, server?: Server) =>
      this.#open.get(notice.id)?.(notice, server),
    )
    this.#process.on('disconnect', lose).on('error', lose).unref()
  }

  start(start: Start, { onStdout, onStderr, onServer }: Listeners): Running {
    const id = ++this.#lastId
    const send = (order: Order) => void (this.#open.has(id) && this.#process.send?.(order))
    const ended = new Promise<number | null>((resolve, reject) => {
      this.#open.set(id, (notice, server) => {
        if (notice.kind === 'server') return server && onServer?.(server)
        if ('chunk' in notice) return (notice.kind === 'stdout' ? onStdout : onStderr)(notice.chunk)
        this.#open.delete(id)
        if (this.#open.size === 0) this.#process.channel?.unref()
        if (notice.kind === 'ended') resolve(notice.exitCode)
        else if (notice.kind === 'failed') reject(new Error(notice.message))
        else reject(new OxfleetError('interrupted', 'The process that starts programs has ended.'))
      })
    })
    this.#process.channel?.ref()
    send({ id, kind: 'start', ...start })
    return {
      ended,
      write: (text) => send({ id, kind: 'write', text }),
      kill: (signal = 'SIGKILL') => send({ id, kind: 'kill', signal }),
    }
  }
}

let launcher: Launcher | undefined

/** Starts a program in a process group of its own, with no terminal. */
export function startProgram(start: Start, listeners: Listeners): Running {
  if (!launcher || launcher.isLost) launcher = new Launcher()
  return launcher.start(start, listeners)
}

export interface RunOptions extends Listeners {
  timeoutMs?: number
  signal?: AbortSignal
  /** Comes first, and SIGKILL a little later. */
  killSignal?: NodeJS.Signals
}

export async function runProgram(start: Start, options: RunOptions) {
  const { timeoutMs, signal, killSignal } = options
  signal?.throwIfAborted()
  const running = startProgram(start, options)
  const kill = () => {
    running.kill(killSignal)
    if (killSignal) setTimeout(running.kill, GRACE_MS).unref()
  }
  let timedOut = false
  const onTimeout = () => {
    timedOut = true
    kill()
  }
  const timer = timeoutMs === undefined ? undefined : setTimeout(onTimeout, timeoutMs)
  signal?.addEventListener('abort', kill)
  try {
    const exitCode = await running.ended
    signal?.throwIfAborted()
    return { exitCode, timedOut }
  } finally {
    clearTimeout(timer)
    signal?.removeEventListener('abort', kill)
  }
}
