import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { setMaxListeners } from 'node:events'
import { mkdir, mkdtemp } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { execa } from 'execa'
import { prepareHost } from '../cli/fleet/prepare-host.ts'
import { withTeardown } from '../cli/fleet/teardown.ts'
import { removeFolder } from '../host/sandbox/folders.ts'
import { captureFiles } from '../host/workspace/capture.ts'
import { Prepared, preparedIn } from '../host/workspace/prepared.ts'
import { Slot } from '../host/workspace/slot.ts'
import { OWN_IDENTITY } from '../shared/git/identity.ts'
import { makeRepository } from '../test/support/repository.ts'
import { medianOf, RUNS, seconds, spreadOf, target } from './figures.ts'

const [WORKSPACES, FILES, FEW_FILES] = [50, 20_000, 200]
/** Stands for an install: 1,000 packages, with 20 files of 2 KB each. */
const INSTALL = `node --eval 'for (let n = 0; n < ${FILES}; n++) {
  const folder = "node_modules/package-" + Math.floor(n / 20) + "/lib/"
  if (n % 20 === 0) fs.mkdirSync(folder, { recursive: true })
  fs.writeFileSync(folder + n + ".js", crypto.randomUUID().repeat(56))
}'`
const { signal } = new AbortController()
setMaxListeners(0, signal)

const each = (count, work) => Promise.all(Array.from({ length: count }, (_, n) => work(n)))
/** Files that are linked twice count once. */
const diskMib = async (...paths) =>
  Number(/(\d+)\s+total/.exec((await execa('du', ['-smc', ...paths])).stdout)[1])

export const workspace = () =>
  withTeardown(async (defer) => {
    console.log(
      `workspace: ${WORKSPACES} workspaces of ${FILES} files, each with a checkpoint of one changed file`,
    )
    const dataDir = await mkdtemp(join(tmpdir(), 'oxfleet-bench-'))
    defer(() => removeFolder(dataDir))
    const settings = { dataDir, env: process.env, config: { sandboxPaths: [] }, privatePaths: [] }
    const sandbox = await (await prepareHost(defer, settings, 'bench')).sandboxes.get('required')
    const [large, small] = [FILES, FEW_FILES].map((count) =>
      makeSource(join(dataDir, `repo-${count}`), count),
    )

    console.log(`  Workspaces are ${sandbox.overlays ? 'overlays' : 'checkouts and copies'} here.`)
    for (const setup of [[], [INSTALL]]) {
      const [ours, plain] = [[], []]
      for (let run = 0; run < RUNS; run++) {
        ours.push(await makeWorkspaces(sandbox, large, WORKSPACES, setup))
        plain.push(await cloneEach(large, join(dataDir, 'clones'), setup))
      }
      console.log(setup.length > 0 ? `  With a node_modules of ${FILES} more files` : '  With no setup')
      for (const [name, runs] of Object.entries({ Oxfleet: ours, 'git clone, with no checkpoint': plain }))
        console.log(`    ${name}: ${spreadOf(runs, 'seconds', 's', 1)}, ${spreadOf(runs, 'mib', 'MiB', 0)}`)
      const ratio = (key) => medianOf(ours, key) / medianOf(plain, key)
      target(`3 times as fast (${(1 / ratio('seconds')).toFixed(2)})`, ratio('seconds') <= 1 / 3)
      target(`a fifth of the disk (${ratio('mib').toFixed(2)})`, ratio('mib') <= 0.2)
    }
    for (const [files, source] of Object.entries({ [FILES]: large, [FEW_FILES]: small })) {
      const runs = []
      for (let run = 0; run < RUNS; run++) runs.push(await makeWorkspaces(sandbox, source, 1, []))
      console.log(
        `  A later checkpoint among ${files} files: ${spreadOf(runs, 'ms', 'ms', 0)}, ${medianOf(runs, 'bytes')} bytes`,
      )
    }
  })

/** Files of 2 KB, twenty to a folder, packed. */
function makeSource(path, count) {
  const files = Array.from({ length: count }, (_, n) => [
    `src/${Math.floor(n / 400)}/${Math.floor(n / 20) % 20}/${n}.txt`,
    `${randomUUID()} is a line of the file ${n}\n`.repeat(32),
  ])
  const repo = makeRepository(path, { 'README.md': 'A repository.\n', '.gitignore': 'node_modules\n' })
  repo.git('config', 'gc.auto', '0')
  repo.commit(Object.fromEntries(files))
  repo.git('repack', '-adq')
  return { path, commit: repo.git('rev-parse', 'HEAD') }
}

/** As a host does it, in the sandbox. Filling the mirror and setup are part of the time. */
async function makeWorkspaces(sandbox, { path, commit }, count, setup) {
  const [dispatchId, repositoryKey] = [randomUUID(), randomUUID()]
  const mirror = sandbox.mirrors.get(repositoryKey)
  const terms = {
    dispatchId,
    repositoryKey,
    baseCommit: commit,
    setupCommit: commit,
    identity: OWN_IDENTITY,
    setup,
    secrets: { setup: {}, harness: {} },
    timeouts: {},
    baseRef: 'main',
    network: { allow: [] },
    limits: {},
  }
  const edit = (slot) => slot.run(['/bin/sh', '-c', 'echo More >> README.md'], { signal, onText() {} })
  const capture = (slot) =>
    captureFiles(slot, { base: commit, start: commit, leaseId: dispatchId, secrets: {} }, signal)
  const [prepared, originals] = [new Prepared(), preparedIn(dirname(sandbox.root))]
  await mkdir(originals, { recursive: true })
  let slots
  const taken = await seconds(async () => {
    await mirror.fetch(path, commit)
    slots = await each(count, async () => {
      const slot = new Slot(sandbox, { ...terms, childId: randomUUID() }, {})
      await prepared.start(slot, terms, { submodules: [], lfs: null }, { signal, onText() {} })
      await edit(slot)
      assert.ok(await capture(slot))
      return slot
    })
  })
  const mib = await diskMib(sandbox.root, originals, mirror.path)
  await edit(slots[0])
  let bytes
  const ms =
    1000 *
    (await seconds(async () => {
      bytes = (await capture(slots[0])).bundle.length
    }))
  await Promise.all(slots.map((slot) => slot.remove()))
  await removeFolder(originals)
  await execa('sync', ['-f', path])
  return { seconds: taken, mib, ms, bytes }
}

/** Over `file://`, so that each has its own objects, as a clone of a remote has. The install is made once, before the clock starts, and copied. */
async function cloneEach({ path }, folder, setup) {
  await mkdir(folder)
  for (const command of setup) await execa('sh', ['-c', command], { cwd: folder })
  const taken = await seconds(() =>
    each(WORKSPACES, async (n) => {
      await execa('git', ['clone', '--quiet', `file://${path}`, String(n)], { cwd: folder })
      if (setup.length > 0) await execa('cp', ['-a', 'node_modules', String(n)], { cwd: folder })
    }),
  )
  const mib = await diskMib(folder)
  await removeFolder(folder)
  await execa('sync', ['-f', path])
  return { seconds: taken, mib }
}
