import { readdirSync, readFileSync, statfsSync } from 'node:fs'
import type { Limits } from '../../shared/contracts/computer-terms.ts'
import { captureProgram } from '../../shared/launch/run-program.ts'
import { measureMachine } from './vitals.ts'

const MIB = 2 ** 20
const PROCESSES = 4096

const format = (n: number) => Math.round(n).toLocaleString('en-US')

const sum = (texts: string[], fields: string): number =>
  [...texts.join('\n').matchAll(new RegExp(`^(?:${fields}):\\s*(\\d+)`, 'gm'))].reduce(
    (total, [, n]) => total + Number(n),
    0,
  )

function freeMbOf(folder: string): number {
  const { bavail, bsize } = statfsSync(folder)
  return (bavail * bsize) / MIB
}

/** Measures what one computer uses. An ordinary user has no cgroup to do that, so it is asked again and again. */
export class Gauge {
  readonly limits: Required<Limits>
  readonly #folder: string
  readonly #proc: string
  #freeMb: number
  #diskMb = 0
  /** By how much the disk has filled since the computer's folder was weighed. */
  #filledMb = 0

  /** `proc` is the computer's own `/proc`. */
  constructor(limits: Limits, folder: string, proc: string) {
    this.#folder = folder
    this.#proc = proc
    this.#freeMb = freeMbOf(folder)
    this.limits = {
      memoryMb: measureMachine().memoryMb / 2,
      processes: PROCESSES,
      diskMb: this.#freeMb / 2,
      ...limits,
    }
  }

  /** Says which limit it has passed, if any. */
  async checkPolicy(): Promise<string | undefined> {
    const { memoryMb, processes, diskMb } = this.limits
    const pids = readdirSync(this.#proc).filter((name) => /^\d+$/.test(name) && name !== '1')
    const statuses = pids.map((pid) => this.#read(pid, 'status'))
    if (sum(statuses, 'Threads') > processes) {
      return `they had more than ${format(processes)} processes and threads (limits.processes)`
    }
    // Pages that forks share count for each of them here. Counting them once is slow, so it only confirms.
    const isOver = (texts: string[]) =>
      sum(texts, 'RssAnon|RssShmem|VmSwap|Pss_Anon|Pss_Shmem|SwapPss') > memoryMb * 1024
    if (
      isOver(statuses) &&
      isOver(pids.map((pid) => this.#read(pid, 'smaps_rollup') || this.#read(pid, 'status')))
    ) {
      return `they used more than ${format(memoryMb)} MiB of memory (limits.memoryMb)`
    }
    if (await this.#hasOutgrownDisk()) {
      return `the computer's files grew past ${format(diskMb)} MiB (limits.diskMb). Delete what is not needed`
    }
    return undefined
  }

  /** Empty for a process that has just ended, or that keeps this to itself. */
  #read(pid: string, name: string): string {
    try {
      return readFileSync(`${this.#proc}/${pid}/${name}`, 'latin1')
    } catch {
      return ''
    }
  }

  /** Weighing a folder is slow, so that waits until the disk has filled by enough to make it possible. */
  async #hasOutgrownDisk(): Promise<boolean> {
    const [before, limit] = [this.#diskMb, this.limits.diskMb]
    const freeMb = freeMbOf(this.#folder)
    this.#filledMb += Math.max(0, this.#freeMb - freeMb)
    this.#freeMb = freeMb
    if (this.#filledMb < Math.max(limit - before, limit / 20)) return false
    this.#filledMb = 0
    const start = { argv: ['du', '-sm', this.#folder], env: { PATH: '/usr/bin:/bin' }, cwd: '/' }
    this.#diskMb =
      Number.parseInt(String((await captureProgram(start, { maxBytes: 10_000 })).stdout), 10) || 0
    // One that is over the limit may still run what frees space.
    return this.#diskMb > Math.max(limit, before + 1)
  }
}
