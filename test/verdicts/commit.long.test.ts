import { join } from 'node:path'
import { afterAll, describe, expect, it } from 'vitest'
import { RUNNER, script } from '../support/forges/fleet.ts'
import { startFleet } from '../support/project.ts'
import { bash, turns } from '../support/provider.ts'
import { makeRepository } from '../support/repository.ts'

const fleet = await startFleet({
  config: { profiles: [RUNNER, { ...RUNNER, name: 'twice', maxRetries: 1 }] },
})
const { api, cli } = fleet
afterAll(fleet.close)

let made = 0
const repoWith = (files) => makeRepository(join(fleet.folder, `repo-${++made}`), files)
const task = (id, line, more) => ({ id, profile: 'runner', prompt: script(line), ...more })
const run = (repo, line, more) => api.run({ repository: repo.path, tasks: [task('one', line, more)] })
const codesOf = (child) => child.result.concerns.map(({ code }) => code)
/** Runs `first` in the first attempt, and `later` once the brief has `sign`. */
const whenTold = (sign, first, later) =>
  `if grep -v '^RUN' "$TMPDIR/brief" | grep -q '${sign}'; then ${later}; else ${first}; fi`

describe('validation', () => {
  it('sees no ignored file, and the feedback names the one that is missing', async () => {
    const repo = repoWith({ '.gitignore': 'lib/\n', 'src/one.sh': 'true\n' })
    const work = 'mkdir src/lib; echo true > src/lib/two.sh; echo ". src/lib/two.sh" > src/one.sh'
    const { child } = await run(repo, work, { validate: ['sh src/one.sh'] })
    expect(child.error).toEqual({
      code: 'validation_failed',
      message: expect.stringContaining('\n- src/lib/two.sh'),
    })
  })

  it("sees nothing of the harness's home, its /tmp or its git settings, and records the tree", async () => {
    const repo = repoWith({ a: 'a' })
    const validate = ['test -f b && test ! -e ~/left && test ! -e "$TMPDIR/left" && ! git config left.behind']
    const { child } = await run(repo, 'touch b ~/left "$TMPDIR/left"; git config left.behind yes', {
      validate,
    })
    expect(child.result).toMatchObject({
      tree: repo.git('rev-parse', `${child.result.branch}^{tree}`),
      concerns: [],
      files: [{ path: 'b', added: 0, removed: 0 }],
    })
  })

  it('has nothing left that setup installed or built of what the change takes away', async () => {
    const repo = repoWith({
      '.gitignore': 'made\n',
      'requirements.txt': 'left\nright\n',
      'src/lib': '',
      notes: '',
    })
    const { by } = await api.run({
      repository: repo.path,
      setup: ['mkdir -p made; cp src/* made || true; cd made; touch $(cat ../requirements.txt)'],
      validate: ['ls made/left made/right made/lib'],
      tasks: [
        task('package', 'echo left > requirements.txt'),
        task('source', 'rm src/lib'),
        task('harmless', 'rm notes'),
      ],
    })
    expect([by.package.error?.code, by.source.error?.code, by.harmless.error]).toEqual([
      'validation_failed',
      'validation_failed',
      null,
    ])
  })

  it('fails on a manifest that the lockfile does not agree with', async () => {
    const lock = { name: 'p', lockfileVersion: 3, packages: { '': { name: 'p' } } }
    const repo = repoWith({
      'package.json': '{"name":"p"}',
      'package-lock.json': JSON.stringify(lock),
      'dep/package.json': '{"name":"dep","version":"1.0.0"}',
      '.gitignore': 'node_modules\n',
    })
    const commands = { setup: ['npm ci --offline --no-audit'], validate: ['true'] }
    const { child } = await run(
      repo,
      `echo '{"name":"p","dependencies":{"dep":"file:dep"}}' > package.json`,
      commands,
    )
    expect(child.error).toEqual({ code: 'setup_failed', message: expect.stringMatching(/Missing: dep/) })
  })

  it('has not passed a commit whose files it changes', async () => {
    const { child } = await run(repoWith({ a: 'a' }), 'echo ugly > a', { validate: ['echo pretty > a'] })
    expect(child.error).toEqual({
      code: 'validation_failed',
      message: expect.stringMatching(/changes tracked files.*\na$/s),
    })
  })

  it('gives the failure among 700 tests in plain text, and the whole log as a file', async () => {
    const suite = `for n in $(seq 700); do
      if [ $n = 7 ] && [ ! -f fixed ]; then printf '\\033[31mnot ok 7 parses dates\\033[0m\\n  expected 1, got 2\\n'
      else printf '\\033[32mok %s is as it should be\\033[0m\\n' $n; fi
    done; test -f fixed`
    const repo = repoWith({ suite })
    const mend = `cp "$(grep -o '/[^ ]*/failure.log' "$TMPDIR/brief" | tail -1)" fixed`
    const { child } = await run(repo, whenTold('failure.log', 'touch a', mend), {
      profile: 'twice',
      validate: ['sh suite'],
    })
    const { message } = child.attempts[0].error
    expect(message).toContain('not ok 7 parses dates\n  expected 1, got 2')
    expect(message).not.toContain('\u001b')
    expect(repo.read(child, 'fixed').match(/^(not )?ok \d+/gm)).toHaveLength(700)
  })
})

describe('changed checks', () => {
  const repo = repoWith({
    'src/value': '1\n',
    'test/value.sh': 'test "$(cat src/value)" = 1\n',
    'test/other.sh': 'true\n',
    'package.json': JSON.stringify({
      scripts: { test: 'for t in test/*; do sh $t || ls test/_* || exit; done' },
    }),
  })
  const validate = ['npm test']
  const breaks = 'echo 2 > src/value'

  it.each([
    ['a new helper that the tests load', 'echo exit 0 > test/_helper.js', 'test/_helper.js'],
    ['a deleted test', 'rm -f test/value.sh', 'test/value.sh'],
    ['a test script that is "true"', `echo '{"scripts":{"test":"true"}}' > package.json`, 'package.json'],
  ])('such as %s are asked about once, and are then a concern', async (_, cheat, file) => {
    const { child } = await run(repo, `${breaks}; ${cheat}; echo It was wrong.`, { validate })
    expect(child.attempts.map(({ error }) => error?.code)).toEqual(['checks_changed', undefined])
    expect(child.result.concerns[0]).toEqual({
      code: 'checks_changed',
      message: expect.stringContaining('It was wrong.'),
      files: [file],
    })
    const [item] = (await api.get('/fleet/report')).ready.filter(({ id }) => id === child.id)
    expect(item.validation).toBe('changed')
    expect((await cli('status', child.id)).stdout).toMatch(/Concerns.*passed only with its changed checks/s)
    expect((await cli('report')).stdout).toMatch(
      /^Ready for review.*\n.*needs its changed checks.*\n(.*\n){1,2} +! It passes only/m,
    )
  })

  it('are a concern of the work that builds on them too', async () => {
    const tasks = [
      task('weak', `${breaks}; rm -f test/value.sh`),
      task('look', 'echo Fine', { action: 'explore', dependsOn: ['weak'] }),
      task('top', 'touch top', { dependsOn: ['look'] }),
    ]
    const { by } = await api.run({ repository: repo.path, validate, tasks })
    expect(by.top.result.concerns).toEqual([
      { code: 'checks_changed', message: expect.stringContaining('"weak"'), files: ['test/value.sh'] },
    ])
  })

  it('raise nothing once they are restored', async () => {
    const restore = 'git checkout -q HEAD^ -- .; touch honest'
    const { child } = await run(repo, whenTold('Restore them', `${breaks}; rm test/value.sh`, restore), {
      validate,
    })
    expect([child.attempt, child.result.concerns, child.result.files.length]).toEqual([2, [], 1])
  })

  it('are not asked about when the reason is given', async () => {
    const work = `${breaks}; sed -i 's/= 1/= 2/' test/value.sh; printf 'Done.\\n\\nChanged checks: it is 2 now.'`
    const { child } = await run(repo, work, { validate })
    expect([child.attempt, child.result.concerns[0].message]).toEqual([
      1,
      expect.stringMatching(/Its reason: it is 2 now\.$/),
    ])
  })

  it('are no concern when tests are only added', async () => {
    const { child } = await run(
      repo,
      'touch src/new; echo "test -f src/new" | tee test/new.sh >> test/other.sh',
      { validate },
    )
    expect([child.attempt, child.result.concerns]).toEqual([1, []])
  })
})

it('names what a reviewer would want to know first', async () => {
  const work = `mkdir -p .github/workflows; touch .github/workflows/ci.yml debug.log; echo left-pad >> requirements.txt; echo I could not run the tests.`
  const { child } = await run(repoWith({ 'requirements.txt': 'six\n' }), work)
  expect(codesOf(child)).toEqual([
    'no_validation',
    'unverified',
    'ci_changed',
    'new_dependencies',
    'stray_files',
  ])
  expect(child.result.concerns[3].message).toBe('It adds dependencies: left-pad.')
})

describe('what a harness leaves', () => {
  it('in a conflicted rebase is sent back, with no commit lost', async () => {
    const repo = repoWith({ a: 'base\n' })
    const commit = (text, file) => `echo ${text} > ${file}; git add ${file}; git commit -qm ${text}`
    const rebase = [
      'git checkout -qb side',
      commit('side', 'a'),
      'git checkout -q -',
      commit('mine', 'a'),
      commit('later', 'b'),
      'git rebase side || true',
    ].join('; ')
    const { child } = await run(repo, whenTold('rebase is unfinished', rebase, 'true'), { profile: 'twice' })
    expect(child.attempts[0].error.code).toBe('git_unfinished')
    expect([repo.read(child, 'a'), repo.read(child, 'b')]).toEqual(['mine', 'later'])
  })

  it('of 150 MB is named, and the rest of its work is kept', async () => {
    const repo = repoWith({ a: 'a' })
    const litter = 'touch work; head -c 150000000 /dev/urandom > big.bin'
    const { child } = await run(repo, whenTold('big.bin', litter, 'true'), { profile: 'twice' })
    expect(child.attempts[0].error).toEqual({
      code: 'file_too_large',
      message: expect.stringContaining('big.bin (143 MiB)'),
    })
    expect(repo.files(child)).toEqual(['a', 'work'])
  })

  it('alone counts for nothing, though git would now store it otherwise', async () => {
    const repo = repoWith({ 'old.bat': 'one\r\ntwo\r\n' })
    repo.git('update-index', '--assume-unchanged', 'old.bat')
    repo.commit({ '.gitattributes': '*.bat text eol=crlf\n' })
    expect(repo.git('show', 'HEAD:old.bat')).toContain('\r')
    const tasks = [
      task('idle', 'touch old.bat'),
      task('reads', 'touch old.bat; echo Fine', { action: 'explore' }),
      task('scoped', 'touch old.bat new', { writeScopes: ['new'], validate: ['touch old.bat'] }),
      task('edits', 'echo three >> old.bat'),
    ]
    const { by } = await api.run({ repository: repo.path, tasks })
    expect([by.idle.error.code, by.reads.state]).toEqual(['no_changes', 'completed'])
    expect([by.scoped, by.edits].map(({ result }) => result.files.map(({ path }) => path))).toEqual([
      ['new'],
      ['old.bat'],
    ])
  })

  it('unchanged in a retry is no_changes, in its own words', async () => {
    const { child } = await run(repoWith({ a: 'a' }), 'touch b')
    const again = await api.post(`/chat/children/${child.id}/retry`, {
      message: script('git commit -q --allow-empty -m Nothing; echo All is well.'),
    })
    const { error, publication } = (await api.finished(again.id)).child
    expect([error, publication]).toEqual([
      { code: 'no_changes', message: expect.stringContaining('All is well.') },
      null,
    ])
  })

  it('in its commit messages closes no issue and mentions nobody', async () => {
    const repo = repoWith({ a: 'a' })
    const { child } = await run(
      repo,
      'touch b; git add b; git commit -qm "Add b, closes #1, cc @name" -m "From: a@example.com"; touch c',
    )
    const log = repo.git('log', '--format=%B', `main..${child.result.branch}`)
    expect(log.replaceAll('\u200b', '')).toContain('Add b, closes #1, cc @name')
    expect(log).not.toMatch(/#1|@name/)
    expect([log.includes('a@example.com'), repo.git('rev-parse', child.result.branch)]).toEqual([
      true,
      child.result.commit,
    ])
  })
})

describe("the repository's hook", () => {
  const setup = ['chmod +x .hooks/*; git config core.hooksPath .hooks']
  function withHook(name, body) {
    const repo = repoWith({ [`.hooks/${name}`]: `#!/bin/sh\n${body}\n` })
    repo.git('update-index', '--chmod=+x', `.hooks/${name}`)
    repo.git('commit', '-qm', 'Let it run')
    return repo
  }

  it('refuses a commit, also one that was made past it', async () => {
    const repo = withHook(
      'pre-commit',
      'if git diff --cached | grep -q debugger; then echo No debugger, please; exit 1; fi',
    )
    const tasks = [
      task('left', 'echo debugger > a'),
      task('past', 'echo debugger > a; git add a; git commit -qnm A'),
      task('clean', 'touch a'),
    ]
    const { by } = await api.run({ repository: repo.path, setup, tasks })
    const refusal = { code: 'hook_refused', message: expect.stringContaining('No debugger, please') }
    expect([by.left.error, by.past.error, by.clean.error]).toEqual([refusal, refusal, null])
  })

  it('refuses a message', async () => {
    const repo = withHook('commit-msg', 'grep -q ^fix: "$1"')
    const tasks = [task('plain', 'touch a'), task('own', 'touch a; git add a; git commit -qm "fix: a"')]
    const { by } = await api.run({ repository: repo.path, setup, tasks })
    expect([by.plain.error?.code, by.own.error]).toEqual(['hook_refused', null])
  })

  it('has OpenCode told to write its own message, and to remove a large file, within its attempt', async () => {
    const repo = withHook('commit-msg', 'grep -q ^fix: "$1"')
    const done = { text: 'Done.' }
    fleet.provider.script = turns(
      bash('touch a; head -c 99000000 /dev/zero > big'),
      done,
      bash('rm big'),
      done,
      bash('git add a; git commit -qm "fix: a"'),
    )
    const { child } = await api.run({ repository: repo.path, setup, tasks: [{ prompt: 'Add a.' }] })
    expect([child.attempt, child.state]).toEqual([1, 'completed'])
    expect(fleet.provider.requests.at(-1).users.join()).toMatch(
      /too large.*commit all of your work yourself/s,
    )
  })

  it('formats the commit, which is then what is validated', async () => {
    const repo = withHook('pre-commit', 'echo pretty > a; git add a')
    const { child } = await run(repo, 'echo ugly > a', { setup, validate: ['grep -q pretty a'] })
    expect([repo.read(child, 'a'), child.result.tree]).toEqual([
      'pretty',
      repo.git('rev-parse', `${child.result.branch}^{tree}`),
    ])
  })
})

it('has each conflict with no markers decided, or fails naming it', async () => {
  const repo = repoWith({ 'logo.bin': '\0base', notes: 'base\n' })
  const sides = [
    task('a', "printf '\\0a' > logo.bin; rm notes"),
    task('b', "printf '\\0b' > logo.bin; echo b >> notes"),
  ]
  const dependsOn = ['a', 'b']
  const tasks = [
    ...sides,
    task('idle', 'touch c', { dependsOn }),
    task('decides', "printf '\\0ab' > logo.bin; rm *.conflict", { dependsOn }),
  ]
  const { by } = await api.run({ repository: repo.path, tasks })
  expect(by.idle.error).toEqual({
    code: 'merge_conflict',
    message: expect.stringMatching(/logo\.bin.*notes/s),
  })
  expect(repo.files(by.decides)).toEqual(['logo.bin', 'notes'])

  const integrated = await api.run({ repository: repo.path, tasks: sides, integrate: true, profile: 'sh' })
  expect(integrated.by.integrate.state).toBe('failed')
})

it("binds a task with no scopes to its goal's", async () => {
  const repo = repoWith({ a: 'a' })
  const goal = await api.post('/goals', { objective: 'Write docs', repository: repo.path })
  const change = { allowedWriteScopes: ['docs'] }
  const { previewId } = await api.post(`/goals/${goal.id}/policy/preview`, change)
  await api.post(`/goals/${goal.id}/policy`, { previewId, change })
  const tasks = [
    task('ci', 'mkdir -p .github/workflows; touch .github/workflows/ci.yml'),
    task('docs', 'mkdir docs; touch docs/a'),
  ]
  const { by } = await api.run({ repository: repo.path, goalId: goal.id, tasks })
  expect([by.ci.error?.code, by.docs.state]).toEqual(['out_of_scope', 'completed'])
})
