import { readdir, readFile } from 'node:fs/promises'
import { execa } from 'execa'
import { pause } from '../../shared/timing.ts'

/** Set to its lease's folder in every unsandboxed program, and inherited even across `setsid`. */
export const STRAY_MARK = 'OXFLEET_WORKSPACE'

const ROUNDS = 50

/** Ends every process that was started for `folder` or for a folder inside it. No other process has that mark. */
export async function endStrays(folder: string): Promise<void> {
  for (let round = 0; round < ROUNDS; round++) {
    const pids = await findMarked(`${STRAY_MARK}=${folder}`)
    if (pids.length === 0) return
    for (const pid of pids) kill(pid)
    await pause(20)
  }
}

export function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL')
  } catch {
    // It has ended by itself.
  }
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
