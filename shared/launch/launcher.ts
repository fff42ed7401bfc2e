// A small process that starts programs for its parent. It imports nothing but Node, to stay small.
import { type ChildProcess, spawn } from 'node:child_process'
import type { Notice, Order, Start } from './messages.ts'

/** A process that left the group may hold the pipes open for ever. */
const PIPES_MS = 2000

const running = new Map<number, ChildProcess>()

const tell = (notice: Notice, onSent = () => {}) => process.send?.(notice, undefined, undefined, onSent)

function killGroup({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (pid) process.kill(-pid, signal)
  } catch {
    // It has ended already.
  }
}

function start(id: number, { argv: [file = '', ...args], env, cwd, owner, input, leavesGroup }: Start): void {
  const child = spawn(file, args, { env, cwd, ...owner, detached: true })
  child.on('error', (error) => fail(id, error))
  if (!child.pid) return
  running.set(id, child)
  child.stdin.on('error', () => {}).end(input)
  for (const stream of ['stdout', 'stderr'] as const) {
    // A program that floods waits for our parent to read.
    child[stream].on('data', (chunk: Buffer) => {
      if (running.has(id)) child[stream].pause()
      tell({ id, kind: stream, chunk }, () => child[stream].resume())
    })
  }
  child.on('exit', () => {
    if (!leavesGroup) killGroup(child, 'SIGKILL')
    running.delete(id)
    const timer = setTimeout(() => [child.stdout.destroy(), child.stderr.destroy()], PIPES_MS)
    child.on('close', () => clearTimeout(timer))
  })
  child.on('close', (exitCode) => tell({ id, kind: 'ended', exitCode }))
}

function fail(id: number, error: unknown): void {
  tell({ id, kind: 'failed', message: error instanceof Error ? error.message : String(error) })
}

process.on('message', (order: Order) => {
  const child = running.get(order.id)
  try {
    if (order.kind === 'start') start(order.id, order)
    else if (child) killGroup(child, order.signal)
  } catch (error) {
    fail(order.id, error)
  }
})
// Sandboxes end with this process, so it lasts just as long as its parent, which may still have work to save.
process.on('SIGTERM', () => {}).on('disconnect', () => process.exit())
