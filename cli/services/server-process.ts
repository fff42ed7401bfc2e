import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { closeSync, openSync } from 'node:fs'
import { readFile, rename, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { z } from 'zod'
import { parseJson } from '../../shared/contracts/parse.ts'
import { OxfleetError, unlessCode } from '../../shared/errors/errors.ts'
import { pause } from '../../shared/runtime/timing.ts'
import { lastLines } from './executables.ts'
import { findFreePort } from './free-port.ts'
import { startMarkOf, stopProcess } from './process-identity.ts'
import type { ProgramOptions } from './program-catalog.ts'
import { readIfPresent, writeAtomically } from './state-files.ts'

export interface ServerOptions extends ProgramOptions {
  dataDir: string
  /** The only port that will do, because clients hold the URL. */
  port?: number
}

export interface Server {
  url: string
  pid: number
  exited: Promise<unknown>
  /** Waits for the exit. Safe to call again, and after the server has died. */
  stop(): Promise<void>
}

interface ServerPlan {
  title: string
  folder: string
  port: number | undefined
  /** Gentlest first. */
  stopSignals: readonly NodeJS.Signals[]
  /** Log lines of a failed start that another try can cure. */
  passingFailure: RegExp
  /** Called before each try, when no earlier server of this folder is running. */
  prepare(port: number): Promise<Launch>
}

interface Launch {
  url: string
  command: readonly string[]
  cwd: string
  account?: { uid: number; gid: number } | undefined
  /** Becomes the server's descriptor 3. */
  inheritedFd?: number | undefined
}

const serverRecord = z.object({
  pid: z.int().min(2),
  startMark: z.string(),
  port: z.int().min(1).max(65_535),
  folderInode: z.string(),
})

// Postgres, Redis and Valkey all say this. Asking the port instead could give the password to a stranger.
const READY = /ready to accept connections/i
// The server starts only after its pid is on record, so a kill -9 of ours never leaves an unknown one.
const START_ON_CUE = 'read -r cue && exec "$@"'
const READY_TIMEOUT_MS = 5 * 60_000
const RETRY_WINDOW_MS = 20_000
const RETRY_INTERVAL_MS = 200
const POLL_MS = 10
const LOG_LINES_SHOWN = 12

const recordPath = ({ folder }: ServerPlan) => join(folder, 'server.json')
const logPath = ({ folder }: ServerPlan) => join(folder, 'server.log')

/** Replaces a server that an earlier run left in this folder, so the caller must hold the data lock. */
export async function runServer(plan: ServerPlan): Promise<Server> {
  // A damaged record counts as absent: everything kept in one can be made again.
  const record = serverRecord.safeParse(parseJson((await readIfPresent(recordPath(plan))) ?? '')).data
  // In a copy of a data folder, the record is the original's. The copy has its password too, so on its port it would
  // be taken for the original while that is down.
  const previous = record?.folderInode === (await inodeOf(plan.folder)) ? record : undefined
  if (previous) await stopProcess(previous, plan.stopSignals)
  await rename(logPath(plan), join(plan.folder, 'previous.log')).catch(unlessCode('ENOENT'))

  const deadline = performance.now() + RETRY_WINDOW_MS
  for (;;) {
    const server = await tryStart(plan, plan.port ?? (await findFreePort(previous?.port)))
    if (server) return server
    const log = await readFile(logPath(plan), 'utf8')
    if (!plan.passingFailure.test(log) || performance.now() > deadline) {
      throw new OxfleetError(
        'service_failed',
        `${plan.title} did not start. The end of ${logPath(plan)}:\n${lastLines(log, LOG_LINES_SHOWN)}`,
      )
    }
    await pause(RETRY_INTERVAL_MS)
  }
}

async function tryStart(plan: ServerPlan, port: number): Promise<Server | undefined> {
  const launch = await plan.prepare(port)
  const child = spawnWaiting(launch, logPath(plan))
  await once(child, 'spawn')
  const exited = new Promise((resolve) => child.once('exit', resolve))
  const { pid } = child
  const startMark = pid && (await startMarkOf(pid))
  if (!pid || !startMark) {
    child.stdin?.end()
    throw new OxfleetError(
      'service_failed',
      `${plan.title} did not start: its process could not be inspected.`,
    )
  }
  const stop = async () => {
    await stopProcess({ pid, startMark }, plan.stopSignals)
    await exited
  }

  let isReady = false
  try {
    const record = { pid, startMark, port, folderInode: await inodeOf(plan.folder) }
    await writeAtomically(recordPath(plan), JSON.stringify(record))
    child.stdin?.end('\n')
    isReady = await becomesReady(child, logPath(plan))
    return isReady ? { url: launch.url, pid, exited, stop } : undefined
  } finally {
    if (!isReady) await stop()
  }
}

function spawnWaiting({ command, cwd, account, inheritedFd }: Launch, log: string): ChildProcess {
  const logFd = openSync(log, 'w', 0o600)
  try {
    const child = spawn('/bin/sh', ['-c', START_ON_CUE, 'sh', ...command], {
      ...account,
      cwd,
      // Postgres on macOS refuses to start without a locale.
      env: { LC_ALL: 'C' },
      // Its own process group keeps a terminal's Ctrl-C away until our clients have finished.
      detached: true,
      stdio: ['pipe', logFd, logFd, inheritedFd ?? 'ignore'],
    })
    // A broken pipe means that the child is gone, which its exit reports.
    child.stdin?.on('error', () => {})
    return child
  } finally {
    closeSync(logFd)
  }
}

async function becomesReady(child: ChildProcess, log: string): Promise<boolean> {
  const deadline = performance.now() + READY_TIMEOUT_MS
  while (child.exitCode === null && child.signalCode === null && performance.now() < deadline) {
    if (READY.test(await readFile(log, 'utf8'))) return true
    await pause(POLL_MS)
  }
  return false
}

async function inodeOf(folder: string): Promise<string> {
  const { dev, ino } = await stat(folder, { bigint: true })
  return `${dev}:${ino}`
}
