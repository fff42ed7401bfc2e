import { readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, it } from 'vitest'
import { listHostPackages } from '../../api/hosts/host-packages.ts'
import { packagePath } from '../../shared/runtime/package-root.ts'

const TOP = ['api', 'cli', 'client', 'console', 'db', 'host', 'shared', 'workers']
const files = TOP.flatMap((top) =>
  readdirSync(packagePath(top), { recursive: true }).flatMap((file) =>
    /\.tsx?$/.test(file) ? join(top, file) : [],
  ),
)
/** Every import of ours, those of types too. */
const imports = files.flatMap((file) =>
  [...readFileSync(packagePath(file), 'utf8').matchAll(/(?:from |import\()'(\.[^']*)'/g)].map(
    ([, target]) => [file, join(dirname(file), target)],
  ),
)

it('has no cycle between folders', () => {
  // An import joins the two folders in which its ends part ways. The files beside those folders count as one more.
  const uses = new Map()
  for (const ends of imports) {
    const [from, to] = ends.map((file) => `${dirname(file)}/.`.split('/'))
    const depth = from.findIndex((name, n) => name !== to[n]) + 1
    const [a, b] = [from, to].map((names) => names.slice(0, depth).join('/'))
    if (depth > 0) uses.set(a, (uses.get(a) ?? new Set()).add(b))
  }
  const isOnCycle = (folder) => {
    const reached = new Set(uses.get(folder))
    for (const each of reached) for (const next of uses.get(each) ?? []) reached.add(next)
    return reached.has(folder)
  }
  expect(uses.size).toBeGreaterThan(TOP.length)
  expect([...uses.keys()].filter(isOnCycle)).toEqual([])
})

it('keeps no loose file at the top of shared or db', () => {
  expect(files.filter((file) => ['shared', 'db'].includes(dirname(file)))).toEqual([])
})

it("gives a VM a host's packages, and none of the control plane's", async () => {
  const packages = await listHostPackages()
  expect(packages).toEqual(expect.arrayContaining(['undici', 'opencode-ai', 'commander']))
  expect(packages.filter((name) => /bullmq|drizzle|hono|google|kubernetes/.test(name))).toEqual([])
})
