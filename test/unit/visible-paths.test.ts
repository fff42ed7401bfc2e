import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { afterAll, describe, expect, it } from 'vitest'
import { planView } from '../../host/sandbox/visible-paths.ts'

const root = realpathSync(mkdtempSync(join(tmpdir(), 'oxfleet-view-')))
afterAll(() => rmSync(root, { recursive: true }))
const files = [
  'home/.cargo/bin/cargo',
  'home/.cargo/credentials.toml',
  'home/node/bin/node',
  'home/node/lib/npm',
  'home/bin/tool',
  'home/.ssh/id',
  'opt/go/bin/go',
  'opt/go/src/x',
  'srv/tool',
  'project/bin/rails',
  'project/.env',
  'srv/.oxfleet/token',
  'home/venv/bin/tool',
  'home/venv/lib/tool.py',
  'home/venv/token',
  'home/python/bin/python',
  'ops/deploy',
  'ops/keys',
]
for (const file of files) {
  mkdirSync(dirname(join(root, file)), { recursive: true })
  writeFileSync(join(root, file), '', { mode: 0o755 })
}

function viewOf(...path) {
  const { shown, covered } = planView({
    path: path.map((folder) => join(root, folder)),
    extra: [],
    taken: [],
    home: join(root, 'home'),
    hidden: [join(root, 'srv/.oxfleet')],
  })
  const ours = (paths) =>
    paths
      .filter((each) => each.startsWith(root))
      .map((each) => each.slice(root.length + 1))
      .sort()
  return { shown: ours(shown), covered: ours(covered) }
}

describe("a sandbox's view", () => {
  it('has a toolchain in the home folder, but not the credentials beside it', () => {
    expect(viewOf('home/.cargo/bin', 'home/node/bin', 'home/bin', 'home').shown).toEqual([
      'home/.cargo/bin',
      'home/bin',
      'home/node/bin',
      'home/node/lib',
    ])
  })

  it('follows the links on PATH to what they need, and to nothing beside that', () => {
    mkdirSync(join(root, 'links'))
    const links = {
      'links/tool': 'home/venv/bin/tool',
      'home/venv/bin/python': 'home/python/bin/python',
      'links/deploy': 'ops/deploy',
      'links/token': 'srv/.oxfleet/token',
    }
    for (const [link, target] of Object.entries(links)) symlinkSync(join(root, target), join(root, link))
    expect(viewOf('links').shown).toEqual([
      'home/python/bin',
      'home/venv/bin',
      'home/venv/lib',
      'links',
      'ops/deploy',
    ])
  })

  it('has a toolchain elsewhere whole', () => {
    expect(viewOf('opt/go/bin', 'missing/bin').shown).toEqual(['opt/go'])
  })

  it("has only the bin of a project's checkout", () => {
    expect(viewOf('project/bin').shown).toEqual(['project/bin'])
  })

  it('covers the data folder inside a folder on PATH', () => {
    expect(viewOf('srv')).toEqual({ shown: ['srv'], covered: ['srv/.oxfleet'] })
  })
})
