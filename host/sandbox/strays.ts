import { readdir, readFile } from 'node:fs/promises'
import { execa } from 'execa'
import { pause } from '../../shared/runtime/timing.ts'

/** Set to its lease's folder in every unsandboxed program, and inherited even across `setsid`. */
export const STRAY_MARK = 'OXFLEET_WORKSPACE'

const ROUNDS = 50

/** Ends every process that was started for `folder` or for a folder inside it. No other process has that mark. */
export async function endStrays(folder: string): Promise<void> {
  for (let round = 0; round < ROUNDS && (await signalStrays(folder, 'SIGKILL')); round++) await pause(20)
}

/** Gives whether there were any. */
export async function signalStrays(folder: string, signal: NodeJS.Signals): Promise<boolean> {
  const pids = await findMarked(`${STRAY_MARK}=${folder}`)
  for (const pid of pids) {
    try {
      process.kill(pid, signal)
    } catch {
      // It has ended by itself.
    }
  }
  return pids.length > 0
}

async function findMarked(mark: string): Promise<number[]> {
  const isMarked = (environment: string, end: string) =>
    [end, '/'].some((next) => `${environment}${end}`.includes(mark + next))
  if (process.platform !== 'linux') {
    const { stdout } = await execa('/bin/ps', ['-AEww', '-o', 'pid=,command='], {
      reject: false,
      lines: true,
    })
    return stdout.filter((line) => isMarked(line, ' ')).map((line) => Number.parseInt(line, 10))
  }
  const pids: number[] = []
  for (const name of (await readdir('/proc')).filter((name) => /^\d+$/.test(name))) {
    if (isMarked(await readFile(`/proc/${name}/environ`, 'utf8').catch(() => ''), '\0')) {
      pids.push(Number(name))
    }
  }
  return pids
}
