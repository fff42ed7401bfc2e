import assert from 'node:assert/strict'
import { randomUUID } from 'node:crypto'
import { setMaxListeners } from 'node:events'
import { mkdtemp } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { execa } from 'execa'
import { prepareHost } from '../cli/fleet/prepare-host.ts'
import { withTeardown } from '../cli/fleet/teardown.ts'
import { removeFolder } from '../host/sandbox/folders.ts'
import { captureFiles } from '../host/workspace/capture.ts'
import { cloneBase } from '../host/workspace/clone-base.ts'
import { Slot } from '../host/workspace/slot.ts'
import { OWN_IDENTITY } from '../shared/git/identity.ts'
import { makeRepository } from '../test/support/repository.ts'
import { medianOf, seconds, spreadOf, target } from './figures.ts'

const [WORKSPACES, FILES, FEW_FILES, RUNS] = [50, 20_000, 200, 3]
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

    const [ours, plain, few] = [[], [], []]
    for (let run = 0; run < RUNS; run++) {
      ours.push(await makeWorkspaces(sandbox, large, WORKSPACES))
      plain.push(await cloneEach(large, join(dataDir, 'clones')))
      few.push(await makeWorkspaces(sandbox, small, 1))
    }
    for (const [name, runs] of Object.entries({ Oxfleet: ours, 'git clone, with no checkpoint': plain }))
      console.log(`  ${name}: ${spreadOf(runs, 'seconds', 's', 1)}, ${spreadOf(runs, 'mib', 'MiB', 0)}`)
    for (const [files, runs] of Object.entries({ [FILES]: ours, [FEW_FILES]: few }))
      console.log(
        `  a later checkpoint among ${files} files: ${spreadOf(runs, 'ms', 'ms', 0)}, ${medianOf(runs, 'bytes')} bytes`,
      )
    const ratio = (key, other) => medianOf(ours, key) / medianOf(other, key)
    target(`3 times as fast (${(1 / ratio('seconds', plain)).toFixed(2)})`, ratio('seconds', plain) <= 1 / 3)
    target(`a fifth of the disk (${ratio('mib', plain).toFixed(2)})`, ratio('mib', plain) <= 0.2)
    for (const key of ['bytes', 'ms'])
      target(
        `a checkpoint's ${key} within twice those in the small one (${ratio(key, few).toFixed(2)})`,
        ratio(key, few) <= 2,
      )
  })

/** Files of 2 KB, twenty to a folder, packed. */
function makeSource(path, count) {
  const files = Array.from({ length: count }, (_, n) => [
    `src/${Math.floor(n / 400)}/${Math.floor(n / 20) % 20}/${n}.txt`,
    `${randomUUID()} is a line of the file ${n}\n`.repeat(32),
  ])
  const repo = makeRepository(path, { 'README.md': 'A repository.\n' })
  repo.git('config', 'gc.auto', '0')
  repo.commit(Object.fromEntries(files))
  repo.git('repack', '-adq')
  return { path, commit: repo.git('rev-parse', 'HEAD') }
}

/** As a host does it, in the sandbox. Filling the mirror is part of the time. */
async function makeWorkspaces(sandbox, { path, commit }, count) {
  const [dispatchId, repositoryKey] = [randomUUID(), randomUUID()]
  const mirror = sandbox.mirrors.get(repositoryKey)
  const terms = {
    dispatchId,
    repositoryKey,
    baseCommit: commit,
    setupCommit: commit,
    identity: OWN_IDENTITY,
    secrets: {},
    baseRef: 'main',
    network: { allow: [] },
    limits: {},
  }
  const edit = (slot) => slot.run(['/bin/sh', '-c', 'echo More >> README.md'], { signal, onText() {} })
  const capture = (slot) =>
    captureFiles(slot, { base: commit, start: commit, leaseId: dispatchId, secrets: {} }, signal)
  let slots
  const taken = await seconds(async () => {
    await mirror.fetch(path, commit)
    slots = await each(count, async () => {
      const slot = new Slot(sandbox, { ...terms, childId: randomUUID() }, {})
      await slot.start()
      await cloneBase(slot, terms, { submodules: [], lfs: null }, signal)
      await edit(slot)
      assert.ok(await capture(slot))
      return slot
    })
  })
  const mib = await diskMib(sandbox.root, mirror.path)
  await edit(slots[0])
  let bytes
  const ms =
    1000 *
    (await seconds(async () => {
      bytes = (await capture(slots[0])).bundle.length
    }))
  await Promise.all(slots.map((slot) => slot.remove()))
  await execa('sync', ['-f', path])
  return { seconds: taken, mib, ms, bytes }
}

/** Over `file://`, so that each has its own objects, as a clone of a remote has. */
async function cloneEach({ path }, folder) {
  const taken = await seconds(() =>
    each(WORKSPACES, (n) => execa('git', ['clone', '--quiet', `file://${path}`, join(folder, String(n))])),
  )
  const mib = await diskMib(folder)
  await removeFolder(folder)
  await execa('sync', ['-f', path])
  return { seconds: taken, mib }
}
