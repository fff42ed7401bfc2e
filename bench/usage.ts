import { readdirSync, readFileSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { cpus } from 'node:os'
import { every } from '../shared/runtime/timing.ts'
import { seconds } from './figures.ts'

const PAGE_MIB = 4096 / 2 ** 20

/** A process and all that descend from it. */
export function listTree(root) {
  const all = readdirSync('/proc').flatMap((pid) => {
    try {
      if (!/^\d/.test(pid)) return []
      const [, name, rest] = /\((.*)\) (.*)/s.exec(readFileSync(`/proc/${pid}/stat`, 'utf8'))
      const fields = rest.split(' ')
      return {
        pid: Number(pid),
        name,
        parent: Number(fields[1]),
        size: fields[20],
        pages: Number(fields[21]),
      }
    } catch {
      return []
    }
  })
  const tree = all.filter(({ pid }) => pid === root)
  // Between fork and exec, a child only shows its parent's memory again.
  for (const { pid, size } of tree)
    tree.push(
      ...all
        .filter((one) => one.parent === pid)
        .map((one) => (one.size === size ? { ...one, pages: 0 } : one)),
    )
  return tree
}

/** Shared pages count in each. */
const residentMib = (root) => listTree(root).reduce((sum, { pages }) => sum + pages * PAGE_MIB, 0)

/** A shared page counts once in all. The kernel walks every page for this, so it is asked seldom. */
async function proportionalMib(root) {
  let kib = 0
  for (const { pid } of listTree(root).filter(({ pages }) => pages > 0)) {
    const text = await readFile(`/proc/${pid}/smaps_rollup`, 'utf8').catch(() => '')
    kib += Number(/^Pss: +(\d+)/m.exec(text)?.[1] ?? 0)
  }
  return kib / 1024
}

const busySeconds = () =>
  cpus().reduce((sum, { times }) => sum + (times.user + times.nice + times.sys + times.irq) / 1000, 0)

/** Times `work`, with the whole machine's CPU time and the peak memory of the process tree under `pid`. */
export async function measure(pid, work) {
  const before = busySeconds()
  let mib = 0
  const timer = setInterval(() => {
    mib = Math.max(mib, residentMib(pid))
  }, 250)
  let pss = 0
  const weigh = async () => {
    pss = Math.max(pss, await proportionalMib(pid))
  }
  const weighing = every(1000, weigh, console.error)
  const taken = await seconds(work).finally(() => clearInterval(timer))
  const cpu = busySeconds() - before
  await weighing.stop()
  return { seconds: taken, cpu, mib, pss }
}
