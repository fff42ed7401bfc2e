import { mkdtempSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { Mirrors } from '../../shared/git/mirror.ts'
import { repack } from '../../shared/git/repack.ts'
import { makeRepository } from '../support/repository.ts'

it('packs a mirror that has many packs into few, and keeps the work that no ref names until it is old', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'oxfleet-repack-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const [repo, mirrors] = [makeRepository(join(folder, 'repo')), new Mirrors(join(folder, 'mirrors'))]
  const mirror = mirrors.of(repo.path)
  await mirror.fetch(repo.path, repo.git('rev-parse', 'HEAD'))
  repo.commit({ work: 'Loose' })
  repo.git('bundle', 'create', '--quiet', join(folder, 'bundle'), 'HEAD~..HEAD')
  await mirror.unbundle('work', async () => readFileSync(join(folder, 'bundle')))
  for (let n = 0; n < 51; n++) {
    const input = Buffer.from(
      await mirror.git(['hash-object', '-w', '--stdin'], { input: Buffer.from(`${n}`) }),
    )
    await mirror.git(['pack-objects', '-q', 'objects/pack/pack'], { input })
  }

  const leftover = join(mirror.path, 'objects/pack/tmp_pack_left')
  writeFileSync(leftover, '')
  utimesSync(leftover, 0, 0)
  const packs = join(mirror.path, 'objects/pack')
  const packed = await mirror.git(['hash-object', '--stdin'], { input: Buffer.from('0') })
  await mirror.git(['prune-packed'])
  for (const name of readdirSync(packs)) utimesSync(join(packs, name), 0, 0)
  for (const each of mirrors.list()) await repack(each, new Date(Date.now() - 60_000))
  expect(await mirror.git(['count-objects', '-v'])).toMatch(
    /^count: 0$[\s\S]*^packs: [12]$[\s\S]*^garbage: 0$/m,
  )
  expect(await mirror.git(['show', `${repo.git('rev-parse', 'HEAD')}:work`])).toBe('Loose')
  expect(await mirror.git(['show', packed.trim()])).toBe('0')

  // Another process drops it, and this one brings it in again when it is next needed.
  await repack(new Mirrors(join(folder, 'mirrors')).of(repo.path), new Date(Date.now() + 60_000))
  const show = (commit, path) => mirror.git(['show', `${repo.git('rev-parse', commit)}:${path}`])
  await expect(show('HEAD', 'work')).rejects.toThrow()
  expect(await show('HEAD~', '')).toMatch(/^tree /)
  await mirror.unbundle('work', async () => readFileSync(join(folder, 'bundle')))
  expect(await show('HEAD', 'work')).toBe('Loose')
})
