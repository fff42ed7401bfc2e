import { readFile } from 'node:fs/promises'
import { execa } from 'execa'
import { codeOf, OxfleetError } from '../../shared/errors/errors.ts'
import { pause } from '../../shared/runtime/timing.ts'

const PATIENCE_PER_SIGNAL_MS = 20_000
const POLL_MS = 10

/** Tries each signal in turn, and then SIGKILL. A pid that now belongs to another process gets none. */
export async function stopProcess(
  target: ProcessIdentity,
  signals: readonly NodeJS.Signals[],
): Promise<void> {
  for (const signal of [...signals, 'SIGKILL']) {
    if (!(await isRunning(target))) return
    try {
      process.kill(target.pid, signal)
      // A suspended process acts on a signal only once it runs again.
      process.kill(target.pid, 'SIGCONT')
    } catch (error) {
      if (codeOf(error) !== 'ESRCH') throw error
    }
    const deadline = performance.now() + PATIENCE_PER_SIGNAL_MS
    while (performance.now() < deadline) {
      if (!(await isRunning(target))) return
      await pause(POLL_MS)
    }
  }
  throw new OxfleetError('service_failed', `Process ${target.pid} did not exit, even after SIGKILL.`)
}

/** Pids are reused; a pid together with the moment its process started is not. */
export interface ProcessIdentity {
  pid: number
  startMark: string
}

export async function isRunning({ pid, startMark }: ProcessIdentity): Promise<boolean> {
  return (await startMarkOf(pid)) === startMark
}

/** Undefined when the process is gone, or is a zombie: a container without an init never reaps those. */
export function startMarkOf(pid: number): Promise<string | undefined> {
  return process.platform === 'linux' ? startMarkFromProc(pid) : startMarkFromPs(pid)
}

async function startMarkFromProc(pid: number): Promise<string | undefined> {
  const stat = await readFile(`/proc/${pid}/stat`, 'utf8').catch((error: unknown) => {
    if (['ENOENT', 'ESRCH', 'EPERM', 'EACCES'].includes(codeOf(error) ?? '')) return undefined
    throw error
  })
  if (!stat) return undefined
  // The command name before these fields may itself hold spaces and parentheses.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ')
  const [state, threads, startTicks] = [fields[0], fields[17], fields[19]]
  // A zombie's sockets stay open until its last thread has gone.
  if (state === 'Z' && Number(threads) <= 1) return undefined
  const boot = await readFile('/proc/sys/kernel/random/boot_id', 'utf8').catch(() => '')
  return `${boot.trim()}/${startTicks}`
}

async function startMarkFromPs(pid: number): Promise<string | undefined> {
  const { stdout } = await execa('/bin/ps', ['-o', 'state=', '-o', 'lstart=', '-p', String(pid)], {
    env: { LC_ALL: 'C', TZ: 'UTC' },
    reject: false,
  })
  const [state, ...started] = stdout.trim().split(/\s+/)
  return !state || state.startsWith('Z') ? undefined : started.join(' ')
}
