import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { Mirror } from '../../shared/git/mirror.ts'
import { makeRepository } from '../support/repository.ts'

it.each([
  [1, 0],
  [200, 1],
])('keeps a bundle of %i files in %i packs, and refuses one whose parent it lacks', async (files, packs) => {
  const folder = mkdtempSync(join(tmpdir(), 'oxfleet mirror-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const repo = makeRepository(join(folder, 'repo'))
  const mirror = new Mirror(join(folder, 'mirror.git'))
  await mirror.fetch(repo.path, repo.git('rev-parse', 'HEAD'))
  const [first, second] = ['a', 'b'].map((name) => {
    repo.commit(Object.fromEntries(Array.from({ length: files }, (_, n) => [name + n, name + n])))
    repo.git('bundle', 'create', '--quiet', join(folder, name), 'HEAD~..HEAD')
    return () => mirror.unbundle(name, async () => readFileSync(join(folder, name)))
  })

  await expect(second()).rejects.toMatchObject({ code: 'git_failed' })
  await expect(mirror.git(['cat-file', '-e', repo.git('rev-parse', 'HEAD')])).rejects.toThrow()
  await first()
  expect(await mirror.git(['show', `${repo.git('rev-parse', 'HEAD~')}:a0`])).toBe('a0')
  const stored = readdirSync(join(mirror.path, 'objects/pack'))
  expect(stored.filter((name) => name.endsWith('.pack'))).toHaveLength(packs)
})
