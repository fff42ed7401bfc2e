import { readFile, statfs } from 'node:fs/promises'
import { availableParallelism, cpus, loadavg, totalmem } from 'node:os'
import type { Vitals } from '../../shared/contracts/fleet.ts'

const MIB = 2 ** 20

const read = (path: string): Promise<string> => readFile(path, 'utf8').catch(() => '')

/** A container's limit, or else the machine's memory. */
const memoryLimit = (): number => Math.min(totalmem(), process.constrainedMemory() || totalmem())

export const measureMachine = () => ({ memoryMb: memoryLimit() / MIB, cpus: availableParallelism() })

/** Gives a reader of this machine's vitals. The CPU's share is that since the reading before. */
export function watchVitals(folder: string): () => Promise<Vitals> {
  let last = { ...readCpuTimes(), share: null as number | null }
  return async () => {
    const now = readCpuTimes()
    if (now.total - last.total >= 1000 * now.count && now.count > 0)
      last = { ...now, share: 1 - (now.idle - last.idle) / (now.total - last.total) }
    const [memory, disk] = await Promise.all([readFreeMemory(), statfs(folder).catch(() => undefined)])
    return {
      freeMemoryMb: memory === undefined ? null : Math.max(0, Math.floor(memory / MIB)),
      freeDiskMb: disk?.blocks ? Math.floor((disk.bavail * disk.bsize) / MIB) : null,
      loadPerCpu: now.count > 0 ? Number(((loadavg()[0] ?? 0) / now.count).toFixed(1)) : null,
      cpuBusy: last.share === null ? null : Number(last.share.toFixed(2)),
    }
  }
}

function readCpuTimes() {
  const all = cpus().map(({ times }) => times)
  return {
    count: all.length,
    idle: all.reduce((sum, { idle }) => sum + idle, 0),
    total: all.flatMap(Object.values).reduce((sum, ms) => sum + ms, 0),
  }
}

/** Node's own figures count the file cache as used, in a container and on macOS, so they would stop a healthy host. */
async function readFreeMemory(): Promise<number | undefined> {
  const [, kib] = /^MemAvailable: +(\d+)/m.exec(await read('/proc/meminfo')) ?? []
  if (!kib) return undefined
  const isLimited = memoryLimit() < totalmem()
  return Math.min(Number(kib) * 1024, memoryLimit() - (isLimited ? await readGroupUse() : 0))
}

/** What this process's control group holds that the kernel cannot take back. */
async function readGroupUse(): Promise<number> {
  const groups = await read('/proc/self/cgroup')
  const [[, v1], [, v2]] = [/:memory:(.*)/.exec(groups) ?? [], /^0::(.*)/m.exec(groups) ?? []]
  const root = v1 ? '/sys/fs/cgroup/memory' : '/sys/fs/cgroup'
  const stat = (await read(`${root}${v1 ?? v2}/memory.stat`)) || (await read(`${root}/memory.stat`))
  const held = v1 ? /^total_(?:rss|shmem) (\d+)/gm : /^(?:anon|shmem) (\d+)/gm
  return [...stat.matchAll(held)].reduce((sum, [, bytes]) => sum + Number(bytes), 0)
}
