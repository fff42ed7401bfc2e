// A small process that starts programs for its parent. It imports nothing but Node, to stay small.
import { type ChildProcess, spawn } from 'node:child_process'
import { closeSync, existsSync, readdirSync, readFileSync } from 'node:fs'
import { Server } from 'node:net'
import type { Readable } from 'node:stream'
import type { Notice, Order, Start } from './messages.ts'

/** How long a program's output is waited for after it has ended. What it left running may hold the pipes open for ever. */
const PIPES_MS = 300
/** What comes after that is dropped, at a pace that keeps a flood cheap. Closing the pipe would kill the writer. */
const DRAIN_EVERY_MS = 50

const IPC_FD = 3
const CLOSE_ON_EXEC = 0o2000000

const running = new Map<number, ChildProcess>()

const tell = (notice: Notice, onSent = () => {}, server?: Server) =>
  process.send?.(notice, server, undefined, onSent)

function killGroup({ pid, stdin }: ChildProcess, signal: NodeJS.Signals): void {
  if (signal !== 'SIGCONT') stdin?.destroy()
  try {
    if (pid) process.kill(-pid, signal)
  } catch {
    // It has ended already.
  }
}

function start(id: number, order: Start): void {
  const { argv, env, cwd, owner, input, leavesGroup, holdsStdin, sendsServers } = order
  const [file = '', ...args] = argv
  const child = spawn(file, args, {
    env,
    cwd,
    ...owner,
    detached: true,
    stdio: sendsServers ? ['pipe', 'pipe', 'pipe', 'ipc'] : 'pipe',
  })
  child.on('error', (error) => fail(id, error))
  if (!child.pid) return
  running.set(id, child)
  child.stdin?.on('error', () => {})
  if (!holdsStdin) child.stdin?.end(input)
  child.on(
    'message',
    (_, server) => server instanceof Server && tell({ id, kind: 'server' }, () => server.close(), server),
  )

  let isOver = false
  const pass = (kind: 'stdout' | 'stderr', stream: Readable | null) =>
    stream?.on('data', (chunk: Buffer) => {
      // A program that floods waits for our parent to read.
      if (running.has(id) || isOver) stream.pause()
      if (isOver) setTimeout(() => stream.resume(), DRAIN_EVERY_MS)
      else tell({ id, kind, chunk }, () => stream.resume())
    })
  pass('stdout', child.stdout)
  pass('stderr', child.stderr)

  const end = () => {
    if (!isOver) tell({ id, kind: 'ended', exitCode: child.exitCode })
    isOver = true
  }
  child.on('close', end).on('exit', () => {
    if (!leavesGroup) killGroup(child, 'SIGKILL')
    running.delete(id)
    for (const stream of [child.stdout, child.stderr]) stream?.resume()
    // A late timer must not overtake what is waiting in the pipes.
    const timer = setTimeout(() => setImmediate(end), PIPES_MS)
    child.on('close', () => clearTimeout(timer))
  })
}

function fail(id: number, error: unknown): void {
  tell({ id, kind: 'failed', message: error instanceof Error ? error.message : String(error) })
}

/** What Oxfleet's own parent left open, such as a cron job's lock, would be handed on into every sandbox. */
function closeInherited(folder = '/proc/self/fdinfo'): void {
  for (const fd of existsSync(folder) ? readdirSync(folder).map(Number) : []) {
    if (fd <= IPC_FD || !existsSync(`${folder}/${fd}`)) continue
    const [, flags = ''] = /^flags:\s*(\d+)/m.exec(readFileSync(`${folder}/${fd}`, 'utf8')) ?? []
    if ((Number.parseInt(flags, 8) & CLOSE_ON_EXEC) === 0) closeSync(fd)
  }
}

closeInherited()
process.on('message', (order: Order) => {
  const child = running.get(order.id)
  try {
    if (order.kind === 'start') start(order.id, order)
    else if (order.kind === 'write') child?.stdin?.write(order.text)
    else if (child) killGroup(child, order.signal)
  } catch (error) {
    fail(order.id, error)
  }
})
// Sandboxes end with this process, so it lasts just as long as its parent, which may still have work to save.
process.on('SIGTERM', () => {})
// Its stdin tells when that is gone. Node never emits `disconnect` if a server that was sent is still unacknowledged.
process.stdin.resume().on('close', () => {
  // One that is paused would never see its stdin end, and would hold on to its sandbox.
  for (const child of running.values()) if (child.stdin?.writableEnded === false) killGroup(child, 'SIGKILL')
  process.exit()
})
