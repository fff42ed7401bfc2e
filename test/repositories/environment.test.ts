import { createHash } from 'node:crypto'
import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import { dirname, join } from 'node:path'
import { afterAll, describe, expect, it } from 'vitest'
import { hangUp, listen } from '../../shared/http/server.ts'
import { sh } from '../support/api.ts'
import { findStored } from '../support/database.ts'
import { hasSandbox, makeProject } from '../support/project.ts'
import { bash, turns } from '../support/provider.ts'
import { makeRepository } from '../support/repository.ts'

const SECRETS = {
  FOR_SETUP: 'setup-secret-0123',
  FOR_HARNESS: 'harness-secret-0123',
  FOR_VALIDATE: 'validate-secret-0123',
}
const PICTURE = Buffer.from([0, 1, 2, 255])
const oid = createHash('sha256').update(PICTURE).digest('hex')

const project = await makeProject({
  env: SECRETS,
  files: {
    '.gitignore': 'installed\n',
    '.gitattributes': '*.png filter=lfs -text\n',
    '.gitmodules': '[submodule "lib"]\n\tpath = vendor/a lib\n\turl = ../lib\n',
    'a [1].png': `version https://git-lfs.github.com/spec/v1\noid sha256:${oid}\nsize 4\n`,
  },
})
const { repo, provider, folder } = project
const lib = makeRepository(join(folder, 'lib'), { 'lib.txt': 'library\n' })
repo.git('update-index', '--add', '--cacheinfo', `160000,${lib.git('rev-parse', 'HEAD')},vendor/a lib`)
repo.git('commit', '-qm', 'Add a submodule')
const stored = join(repo.path, '.git/lfs/objects', oid.slice(0, 2), oid.slice(2, 4), oid)
await mkdir(dirname(stored), { recursive: true })
await writeFile(stored, PICTURE)
let runs = 0
const counter = createServer((_, response) => response.end(String(++runs)))
const url = await listen(counter)
await project.configure({
  network: { allow: [new URL(url).host] },
  budgets: { chatConcurrency: 15 },
  repositories: [
    {
      url: repo.path,
      commitAuthor: 'Night Shift <night@example.com>',
      secrets: { setup: ['FOR_SETUP'], harness: ['FOR_HARNESS'], validate: ['FOR_VALIDATE'] },
    },
  ],
})
const { api, cli } = await project.up()
afterAll(() => Promise.all([project.close(), hangUp(counter)]))

describe.skipIf(!hasSandbox)('setup', () => {
  it('installs once for fifteen children, each of which gets a copy of its own, in its own place', async () => {
    const setup = [
      `[ ! -d installed ] || exit 0; mkdir installed; curl -s --noproxy '*' ${url} > installed/run; pwd > installed/where; ln -s "$PWD/installed/run" ~/link; echo made > artifact`,
    ]
    const script = (n) =>
      `test "$(cat installed/where)" = "$PWD" && cat ~/link artifact > saw-${n}; echo poison | tee installed/run > ~/link`
    const first = await api.run({
      setup,
      tasks: Array.from({ length: 14 }, (_, n) => sh(`t${n}`, script(n))),
    })
    const { child } = await api.run({ setup, tasks: [sh('later', script('later'))] })
    expect([runs, first.dispatch.counts.completed, repo.read(child, 'saw-later')]).toEqual([1, 14, '1made'])
    expect(repo.git('log', '--format=%an <%ce>', '--name-only', `main..${child.result.branch}`)).toBe(
      'Night Shift <night@example.com>\n\nsaw-later',
    )
  })
})

describe('secrets', () => {
  it('are kept from a setup on changed files, whose failure does not cost the child its install', async () => {
    const { by } = await api.run({
      setup: ['rm -rf installed; test -n "$FOR_SETUP" && mkdir installed && echo good > installed/it'],
      tasks: [sh('first', 'touch first'), sh('second', 'cp installed/it second', { dependsOn: ['first'] })],
    })
    expect(repo.read(by.second, 'second')).toBe('good')
  })

  it('reach only their phase, and are in nothing that is stored', async () => {
    const show = 'echo "saw $FOR_SETUP,$FOR_HARNESS,$FOR_VALIDATE"'
    const inPieces = 'printf %.6s "$FOR_VALIDATE"; sleep 0.3; echo "$FOR_VALIDATE" | cut -c 7-'
    provider.script = turns(
      bash(`${show} > seen; head ~/.npmrc >> seen; cat seen; git add -A; git commit -m "$FOR_HARNESS"`),
      { text: 'Done.' },
      bash('touch fixed'),
    )
    const { child } = await api.run({
      setup: [
        `${show}; [ -f ~/.npmrc ] || { echo "token=$FOR_SETUP"; printf 'user:%s' "$FOR_SETUP" | base64; } > ~/.npmrc`,
      ],
      validate: [`${show}; ${inPieces}; test -f fixed`],
      tasks: [{ prompt: 'Look around' }],
    })
    expect(repo.read(child, 'seen')).toMatch(/^saw ,\[hidden\],\ntoken=x{17}\ndXNlcjpx{22}.{0,3}$/)
    expect(child.attempts[0].error.code).toBe('secret_in_work')
    const printed = (await api.terminal(child.id))
      .split('\n')
      .filter((line) => /^(saw|\[hidden|valid)/.test(line))
    expect(printed).toEqual([
      'saw [hidden],,',
      'saw ,[hidden],',
      ...['saw ,,', 'saw ,,[hidden]', '[hidden]'],
      'saw ,,',
      ...['saw ,,', 'saw ,,[hidden]', '[hidden]'],
    ])
    expect(await findStored(project, [...Object.values(SECRETS), 'Look around'])).toEqual(['Look around'])
    expect(repo.git('log', '-p', child.result.branch)).not.toContain('secret-0123')
  })
})

describe('submodules and Git LFS files', () => {
  it('are there to read, and a change to either fails by name and is kept', async () => {
    const { by } = await api.run({
      tasks: [
        sh(
          'reads',
          'cat vendor/*/lib.txt > copy; od -An -tu1 a*.png | xargs >> copy; touch a*.png; git add -A; git commit -qm Mine',
        ),
        sh('library', 'git submodule absorbgitdirs; echo more >> "vendor/a lib/lib.txt"; touch beside'),
        sh('moves', 'git mv "vendor/a lib" moved'),
        sh('picture', 'echo painted > "a [1].png"'),
      ],
    })
    expect(repo.read(by.reads, 'copy')).toBe('library\n0 1 2 255')
    expect(repo.git('diff', '--name-only', 'main', by.reads.result.branch)).toBe('copy')
    expect([by.moves.error, by.library.error, by.picture.error]).toEqual([
      { code: 'submodule_changed', message: expect.stringMatching(/- moved$/) },
      { code: 'submodule_changed', message: expect.stringMatching(/- vendor\/a lib\/lib.txt$/) },
      { code: 'lfs_changed', message: expect.stringMatching(/- a \[1\].png$/) },
    ])

    const again = await api.finished((await api.post(`/chat/children/${by.library.id}/retry`)).id)
    const { stdout } = await cli('checkout', again.child.id)
    expect(await readFile(join(stdout.trim(), 'submodules.patch'), 'utf8')).toMatch(
      / library\n\+more\n\+more\n$/,
    )
    expect((await api.request('GET', `/chat/children/${by.picture.id}/diff`)).body).toContain('a [1].png')
  })
})
