import { readdirSync, readFileSync } from 'node:fs'
import { cpus } from 'node:os'
import { seconds } from './figures.ts'

const PAGE_MIB = 4096 / 2 ** 20

/** The resident memory of a process and all that descend from it. Shared pages count in each. */
function residentMib(root) {
  const all = readdirSync('/proc').flatMap((pid) => {
    try {
      const fields =
        /^\d/.test(pid) && readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1).split(' ')
      return fields
        ? { pid: Number(pid), parent: Number(fields[1]), size: fields[20], pages: Number(fields[21]) }
        : []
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
  return tree.reduce((sum, { pages }) => sum + pages * PAGE_MIB, 0)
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
  const taken = await seconds(work).finally(() => clearInterval(timer))
  return { seconds: taken, cpu: busySeconds() - before, mib }
}
