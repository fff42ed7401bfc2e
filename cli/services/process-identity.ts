import { readFile } from 'node:fs/promises'
import { execa } from 'execa'
import { codeOf } from '../../shared/errors.ts'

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
