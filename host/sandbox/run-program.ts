import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'
import { atMost } from '../../shared/timing.ts'
import type { Launch } from './sandbox.ts'
import { kill } from './strays.ts'

export interface Running {
  child: ChildProcessWithoutNullStreams
  /** Its exit code, or null after a signal. Rejects only when it could not be started. */
  ended: Promise<number | null>
  kill(): void
}

/** Starts a program in a process group of its own, which ends with it. */
export function startProgram({ argv: [file = '', ...args], env, cwd, owner }: Launch): Running {
  const child = spawn(file, args, { env, cwd, ...owner, detached: true })
  child.stdin.on('error', () => {})
  let isOver = false
  const killGroup = () => {
    if (child.pid && !isOver) kill(-child.pid)
  }
  const closed = new Promise((resolve) => child.on('close', resolve))
  const ended = new Promise<number | null>((resolve, reject) =>
    child.on('exit', resolve).on('error', reject),
  ).then(async (code) => {
    killGroup()
    isOver = true
    // Without a sandbox, a process that left the group may hold the pipes open for ever.
    await atMost(2000, closed)
    child.stdout.destroy()
    child.stderr.destroy()
    return code
  })
  return { child, ended, kill: killGroup }
}

export interface RunOptions {
  input?: string
  timeoutMs?: number
  signal?: AbortSignal
  onStdout(chunk: Buffer): void
  onStderr(chunk: Buffer): void
}

export async function runProgram(launch: Launch, options: RunOptions) {
  const { input = '', timeoutMs, signal } = options
  signal?.throwIfAborted()
  const running = startProgram(launch)
  running.child.stdout.on('data', options.onStdout)
  running.child.stderr.on('data', options.onStderr)
  running.child.stdin.end(input)
  let timedOut = false
  const onTimeout = () => {
    timedOut = true
    running.kill()
  }
  const timer = timeoutMs === undefined ? undefined : setTimeout(onTimeout, timeoutMs)
  signal?.addEventListener('abort', running.kill)
  try {
    const exitCode = await running.ended
    signal?.throwIfAborted()
    return { exitCode, timedOut }
  } finally {
    clearTimeout(timer)
    signal?.removeEventListener('abort', running.kill)
  }
}
