import { execFileSync } from 'node:child_process'
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, describe, expect, it } from 'vitest'
import { sh, TOKEN } from '../support/api.ts'
import { startFleet } from '../support/project.ts'
import { makeRepository } from '../support/repository.ts'

const profiles = [
  { name: 'copy-brief', harness: 'command', command: ['sh', '-c', 'cat > brief.txt'] },
  {
    name: 'retries',
    harness: 'command',
    command: ['sh', '-c', 'cat >> briefs.txt; echo try >> tries'],
    maxRetries: 2,
  },
  { name: 'absent', harness: 'command', command: ['no-such-program'] },
]
const config = {
  profiles,
  budgets: { chatConcurrency: 30 },
  pools: [{ name: 'local', kind: 'local', slots: 30 }],
}
const fleet = await startFleet({ config, files: { 'README.md': 'Hello\n', '.gitignore': 'ignored\n' } })
const { api, repo } = fleet
afterAll(fleet.close)

const runOne = async (script, more) => (await api.run({ tasks: [sh('one', script, more)] })).child

describe('results', () => {
  it("land as branches and leave the user's checkout as it was", async () => {
    writeFileSync(join(repo.path, 'staged'), 'staged')
    repo.git('add', 'staged')
    writeFileSync(join(repo.path, 'README.md'), 'edited')
    const state = () => [
      repo.git('status', '--porcelain', '--branch'),
      ...['index', 'config', 'HEAD'].map((file) => readFileSync(join(repo.path, '.git', file))),
    ]
    state()
    const before = state()

    const tasks = Array.from({ length: 30 }, (_, n) => sh(`t${n}`, `cat README.md > copy${n}; touch ignored`))
    const { dispatch, children } = await api.run({ tasks })
    expect(dispatch.counts.completed).toBe(30)
    expect(repo.branches(dispatch.id.slice(0, 8))).toHaveLength(30)
    for (const [n, child] of children.entries()) {
      expect(repo.git('diff', '--name-only', 'main', child.result.branch)).toBe(`copy${n}`)
      expect(repo.git('rev-parse', child.result.branch)).toBe(child.result.commit)
    }
    expect(repo.read(children[0], 'copy0')).toBe('Hello')
    expect(await api.get(`/chat/children/${children[0].id}/diff`)).toContain('+Hello')
    expect(state()).toEqual(before)
    repo.git('reset', '--quiet', '--hard')
  })

  it("keep the harness's own commits and add what it left uncommitted", async () => {
    const child = await runOne('touch a; git add a; git commit -qm "Its own"; touch b', { title: 'The rest' })
    expect(repo.git('log', '--format=%s', `main..${child.result.branch}`)).toBe('The rest\nIts own')
  })

  it('work from a URL, a tag and a shallow clone', async () => {
    const origin = makeRepository(join(fleet.folder, 'origin'), { version: '1' })
    origin.git('tag', '-a', 'v1', '-m', 'First')
    origin.commit({ version: '2' })
    const tasks = [sh('copy', 'cp version copy'), sh('next', 'cp copy next', { dependsOn: ['copy'] })]
    const tagged = await api.run({ repository: `file://${origin.path}`, baseRef: 'v1', tasks })
    expect(origin.read(tagged.by.next, 'next')).toBe('1')

    const shallow = join(fleet.folder, 'shallow')
    origin.git('clone', '--quiet', '--depth=1', `file://${origin.path}`, shallow)
    const { by } = await api.run({ repository: shallow, tasks })
    expect(origin.git('-C', shallow, 'show', `${by.next.result.branch}:next`)).toBe('2')
  })

  it('get a valid, unique and stable branch whatever the title', async () => {
    const titles = [
      'a..b',
      'x.lock',
      '🐂🐂',
      '修复错误',
      '--force',
      'x'.repeat(300),
      'same',
      'same',
      '$(touch pwned) `id` @{',
      '\u001b[2J\ud83d',
    ]
    const { dispatch, children } = await api.run({
      tasks: titles.map((title) => sh(undefined, 'touch file', { title })),
    })
    expect(children.map(({ publication }) => publication?.state)).toEqual(titles.map(() => 'published'))
    const names = `a-b x-lock task task force ${'x'.repeat(48)} same same touch-pwned-id 2j`.split(' ')
    expect(children.map(({ result }) => result.branch)).toEqual(
      names.map((name, n) => `oxfleet/${dispatch.id.slice(0, 8)}/${n + 1}-${name}`),
    )
    expect(children.slice(0, -1).map(({ title }) => title)).toEqual(titles.slice(0, -1))
    expect(repo.git('log', '-1', '--format=%s', children[8].result.branch)).toBe(titles[8])
  })

  it('follow from a 500 KB prompt that arrives intact', async () => {
    const prompt = `${'"quotes" \'and\' $HOME \\ 牛🐂\n'.repeat(20_000)}end`
    const { child } = await api.run({ tasks: [{ prompt, profile: 'copy-brief' }] })
    expect(Buffer.byteLength(prompt)).toBeGreaterThan(500_000)
    expect(repo.read(child, 'brief.txt')).toBe(prompt)
  })

  it('are made after a setup that cannot run on top of its own result', async () => {
    const tasks = [sh('a', 'touch a'), sh('b', 'test -d built && touch b', { dependsOn: ['a'] })]
    expect((await api.run({ setup: ['mkdir built && touch built/it'], tasks })).dispatch.state).toBe(
      'completed',
    )
  })

  it('leave out what setup wrote, unless the harness changed it too', async () => {
    const setup = ['echo made > artifact; echo made > touched; echo setup >> README.md']
    const child = await runOne('cat artifact >> touched', { setup, validate: ['test -f artifact'] })
    expect(repo.git('diff', '--name-only', 'main', child.result.branch)).toBe('touched')
    expect((await runOne('true', { setup })).error.code).toBe('no_changes')
  })

  it('survive a harness that rewrites history, blocks commits and locks the index', async () => {
    const hook = 'printf "#!/bin/sh\\nexit 1" > .git/hooks/reference-transaction; chmod +x .git/hooks/*'
    const child = await runOne(`git commit -q --amend -m Other; touch kept .git/index.lock; ${hook}`)
    expect(repo.git('rev-parse', `${child.result.branch}^`)).toBe(repo.git('rev-parse', 'main'))
    expect(repo.files(child)).toContain('kept')
  })
})

describe('the verdict', () => {
  it('fails a harness that exits 0 having changed nothing', async () => {
    const child = await runOne('touch a; git add a; git commit -qm a; git rm -q a; echo "All fixed!"')
    expect(child).toMatchObject({ state: 'failed', publication: null, error: { code: 'no_changes' } })
    expect(child.error.message).toContain('All fixed!')
  })

  it('fails on validation with its output, publishes nothing and keeps the work', async () => {
    const child = await runOne('echo wrong > answer', {
      validate: ['true', 'echo "expected 42"; exit 3', 'echo unreached'],
    })
    expect(child).toMatchObject({ state: 'failed', publication: null, result: { branch: null } })
    expect(child.error).toEqual({
      code: 'validation_failed',
      message: expect.stringMatching(/exited with 3:\nexpected 42/),
    })
    expect(child.result.validation.map(({ exitCode }) => exitCode)).toEqual([0, 3])
    expect(repo.branches(child.dispatchId.slice(0, 8))).toEqual([])
    expect(await api.get(`/chat/children/${child.id}/diff`)).toContain('+wrong')
  })

  it('names a failed setup, a failed harness and one that cannot start', async () => {
    expect((await runOne('touch a', { setup: ['echo no network; false'] })).error).toEqual({
      code: 'setup_failed',
      message: expect.stringContaining('no network'),
    })
    expect((await runOne('touch a; printf "out of\\0ideas"; false')).error).toEqual({
      code: 'harness_failed',
      message: expect.stringContaining('out of\0ideas'),
    })
    expect((await runOne('true', { profile: 'absent' })).error).toEqual({
      code: 'harness_failed',
      message: expect.stringContaining('no-such-program'),
    })
  })

  it('retries on the same files with the failure as feedback', async () => {
    const child = await runOne('Try', {
      profile: 'retries',
      validate: ['echo "too $((1+1)) few"; test $(wc -l < tries) = 2'],
    })
    expect(child).toMatchObject({ state: 'completed', attempt: 2 })
    expect(repo.read(child, 'briefs.txt')).toContain('too 2 few')
  })

  it('takes a report from a read-only task and hands it to its dependants', async () => {
    const explore = sh('look', 'echo "The bug is in line $((6*7))"', { action: 'explore' })
    const { by } = await api.run({
      tasks: [explore, { id: 'fix', prompt: 'Fix it', profile: 'copy-brief', dependsOn: ['look'] }],
    })
    expect(by.look).toMatchObject({ state: 'completed', publication: null })
    expect(repo.read(by.fix, 'brief.txt')).toContain('The bug is in line 42')
  })
})

describe('dependencies', () => {
  it("start a child from its dependencies' merged commits", async () => {
    const { by } = await api.run({
      tasks: [
        sh('both', 'cat left right > both', { dependsOn: ['left', 'right'] }),
        sh('left', 'echo L > left'),
        sh('right', 'echo R > right'),
        sh('idle', 'true', { dependsOn: ['left', 'right'] }),
      ],
    })
    expect(repo.read(by.both, 'both')).toBe('L\nR')
    for (const { result } of [by.left, by.right]) {
      repo.git('merge-base', '--is-ancestor', result.commit, by.both.result.branch)
    }
    expect(by.idle.error.code).toBe('no_changes')
  })

  it('fail all that follows a failed child, and nothing else', async () => {
    const tasks = [
      sh('a', 'false'),
      sh('b', 'touch b', { dependsOn: ['a'] }),
      sh('c', 'touch c', { dependsOn: ['b'] }),
      sh('d', 'touch d'),
    ]
    const { dispatch, children } = await api.run({ tasks })
    expect(dispatch.state).toBe('failed')
    expect(children.map(({ state, error }) => error?.code ?? state)).toEqual([
      'harness_failed',
      'dependency_failed',
      'dependency_failed',
      'completed',
    ])
  })

  it('leave their conflicts to a harness that may write, which must resolve them', async () => {
    const dependsOn = ['a', 'b']
    const { by } = await api.run({
      tasks: [
        sh('a', 'echo a > same'),
        sh('b', 'echo b > same'),
        sh('mends', 'grep -q ======= same && echo ab > same', { dependsOn }),
        sh('ignores', 'touch c', { dependsOn }),
        sh('reads', 'echo Fine', { dependsOn, action: 'review' }),
      ],
    })
    expect(fleet.repo.read(by.mends, 'same')).toBe('ab')
    expect(by.ignores.error).toEqual({
      code: 'merge_conflict',
      message: expect.stringMatching(/markers.*\nsame/),
    })
    expect(by.reads.error).toEqual({ code: 'merge_conflict', message: expect.stringMatching(/"b".*\nsame/) })
  })
})

describe('a push that is refused', () => {
  it('fails the dispatch and keeps the commits, which a resume then publishes without the harness', async () => {
    const guarded = makeRepository(join(fleet.folder, 'guarded'))
    const hook = join(guarded.path, '.git/hooks/pre-receive')
    writeFileSync(hook, '#!/bin/sh\necho "no bots here" >&2\nexit 1\n', { mode: 0o755 })
    const { dispatch, child } = await api.run({
      repository: guarded.path,
      tasks: [sh('work', 'echo ran; echo precious > work')],
    })
    expect(dispatch.state).toBe('failed')
    expect(child.publication).toMatchObject({
      state: 'failed',
      error: { message: expect.stringContaining('no bots here') },
    })
    expect(await fleet.leftovers()).toEqual([])

    const response = await fetch(`${api.url}/chat/children/${child.id}/bundle`, {
      headers: { authorization: `Bearer ${TOKEN}` },
    })
    writeFileSync(join(fleet.folder, 'work.bundle'), Buffer.from(await response.arrayBuffer()))
    execFileSync('git', ['fetch', '--quiet', '../work.bundle', 'refs/oxfleet/checkpoint'], {
      cwd: guarded.path,
    })
    expect(guarded.git('show', `${child.result.commit}:work`)).toBe('precious')

    rmSync(hook)
    const resumed = await api.finished((await api.post(`/chat/dispatches/${dispatch.id}/resume`)).id)
    expect(guarded.git('rev-parse', resumed.child.result.branch)).toBe(child.result.commit)
    expect(await api.terminal(resumed.child.id)).toBe('')
  })
})
