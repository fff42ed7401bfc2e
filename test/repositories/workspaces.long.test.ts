import { readFileSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { removeFolder } from '../../host/sandbox/folders.ts'
import { sh } from '../support/api.ts'
import { USERS } from '../support/as-user.ts'
import { hasSandbox, startFleet } from '../support/project.ts'
import { until } from '../support/until.ts'

const files = { '.gitignore': 'node_modules\n', 'src/deep/a': 'a', 'src/b': 'b', 'docs/c': 'c' }
const setup = [
  '[ -d node_modules ] || { mkdir -p node_modules/one/lib; echo one > node_modules/one/lib/it; echo home > ~/made; ln ~/made ~/linked; }',
]

describe.skipIf(!hasSandbox).each(USERS)('workspaces, with Oxfleet run by %s', (user) => {
  let fleet
  beforeAll(async () => {
    fleet = await startFleet({ user, files })
  })
  afterAll(() => fleet.close())

  it('behave as plain folders do, and show nothing of what a sibling has done', async () => {
    const { by } = await fleet.api.run({
      setup,
      tasks: [
        sh(
          'rearranges',
          `set -e; git mv src lib; rm -r docs; mkdir docs; echo new > docs/d; chmod +x lib/b; echo changed > ~/made
           node --eval "fs.renameSync('node_modules/one', 'node_modules/two')"; cp node_modules/two/lib/it renamed; grep changed ~/linked`,
        ),
      ],
    })
    expect(
      fleet.repo
        .git('diff', '--raw', '--no-abbrev', '--no-renames', 'main', by.rearranges.result.branch)
        .replace(/ \w{40} \w{40}/g, '')
        .split('\n'),
    ).toEqual([
      ':100644 000000 D\tdocs/c',
      ':000000 100644 A\tdocs/d',
      ':000000 100755 A\tlib/b',
      ':000000 100644 A\tlib/deep/a',
      ':000000 100644 A\trenamed',
      ':100644 000000 D\tsrc/b',
      ':100644 000000 D\tsrc/deep/a',
    ])

    const look =
      'seen=$(git status --short; cat src/deep/a docs/* node_modules/*/lib/it ~/made; ls node_modules); echo "$seen" > seen'
    const { child } = await fleet.api.run({ setup, tasks: [sh('looks', look)] })
    expect(fleet.repo.read(child, 'seen')).toBe('acone\nhome\none')
  })

  it('are made again when what they started from is deleted', async () => {
    const wait =
      'touch work; until [ "$OXFLEET_GENERATION" -gt 1 ] || [ -e "$TMPDIR/go" ]; do sleep 0.1; done; echo Done'
    const { id } = await fleet.api.dispatch({ setup, tasks: [sh('waits', `echo Waiting; ${wait}`)] })
    const [child] = await fleet.api.children(id)
    await until(async () => (await fleet.api.terminal(child.id)).includes('Waiting'))
    const host = join(fleet.dataDir, 'hosts/local')
    await removeFolder(join(host, 'prepared'))
    await writeFile(join(host, 'work', child.id, 'tmp/go'), '').catch(() => {})
    expect(fleet.repo.files((await fleet.api.finished(id)).child)).toContain('work')
  })

  it('are kept whole when their work cannot be stored', async () => {
    const { child } = await fleet.api.run({
      setup,
      tasks: [sh('breaks', 'mv src lib; rm docs/c; echo precious > work; rm -rf .git')],
    })
    expect(child.error.code).toBe('checkpoint_failed')
    const [, kept] = /Its files are kept in (.*) on /.exec(child.error.message)
    const read = (path) => readFileSync(join(kept, path), 'utf8').trim()
    expect(['work', 'lib/deep/a', 'node_modules/one/lib/it'].map(read)).toEqual(['precious', 'a', 'one'])
    for (const path of ['docs/c', 'src/b']) expect(() => read(path)).toThrow('ENOENT')
    expect(await fleet.leftovers()).toEqual([])
  })
})
