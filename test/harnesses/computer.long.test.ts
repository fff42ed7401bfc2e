import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { sh } from '../support/api.ts'
import { handOver, USERS } from '../support/as-user.ts'
import { call, together, useFleet } from '../support/computer.ts'
import { processesWith } from '../support/processes.ts'
import { hasSandbox } from '../support/project.ts'
import { bash, turns, write } from '../support/provider.ts'
import { gate, until } from '../support/until.ts'

const FILES = {
  'CLAUDE.md': 'Always sign with a haiku.\n',
  '.gitignore': 'ignored*\n',
  'src/a.ts': 'export const a = 1\n',
  'src/[id]/page.ts': 'export const page = 2\n',
  'packages/lib/b.ts': 'export const b = 3\n',
  'packages/lib/AGENTS.md': 'Here, use tabs.\n',
}
const LIMITS = { memoryMb: 400, processes: 120, diskMb: 150 }
const touch = write('touched', 'yes')

/** A home with a tool as pipx installs one, and with secrets around it. */
function furnishHome(home) {
  const files = {
    '.local/pipx/venvs/cow/bin/cow': '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/cow.txt"\n',
    '.local/pipx/venvs/cow/lib/cow.txt': 'moo\n',
    '.local/pipx/venvs/other/lib/token': 'home-secret',
    '.local/share/keyring': 'home-secret',
  }
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true })
    writeFileSync(join(home, name), content, { mode: 0o755 })
  }
  mkdirSync(join(home, '.local/bin'))
  symlinkSync(join(home, '.local/pipx/venvs/cow/bin/cow'), join(home, '.local/bin/cow'))
}

describe.skipIf(!hasSandbox).each(USERS)('the computer of a lease, with Oxfleet run by %s', (user) => {
  const config = { limits: LIMITS, recovery: { checkpointSeconds: 0 } }
  const fleet = useFleet({ user, config, files: FILES }, ({ repo, folder, env }) => {
    symlinkSync('../packages/lib', join(repo.path, 'src/linked'))
    repo.git('tag', '-a', 'v1.2.0', '-m', 'Release')
    repo.commit({})
    furnishHome(join(folder, 'home'))
    Object.assign(env, {
      HOME: join(folder, 'home'),
      PATH: `${join(folder, 'home/.local/bin')}:${process.env.PATH}`,
    })
  })

  it("reads and searches by the repository's own paths, also through its links", async () => {
    const { results } = await fleet.work([
      bash('mkdir ignored; echo "const hidden" | tee ignored/c.ts > src/ignored.ts'),
      together(
        call('read', { filePath: 'src/a.ts' }),
        call('read', { filePath: '/workspace/src/linked/b.ts' }),
        call('glob', { pattern: 'src/**' }),
        call('glob', { pattern: '**/[id]/*.{ts,js}' }),
        call('glob', { pattern: 'ignored/*' }),
        call('grep', { pattern: 'const (b|hidden)', include: '*.ts', path: 'src' }),
        call('grep', { pattern: 'hidden', include: '*.{js,{ts,tsx}}' }),
        call('grep', { pattern: '(' }),
        call('read', { filePath: 'src', offset: null }),
        call('read', { filePath: 'nothing' }),
        touch,
      ),
    ])
    expect(results.slice(1, -1)).toEqual([
      '1: export const a = 1',
      expect.stringMatching(/^1: export const b = 3\n.*Here, use tabs/s),
      'src/[id]/page.ts\nsrc/a.ts\nsrc/linked/AGENTS.md\nsrc/linked/b.ts',
      'src/[id]/page.ts',
      'ignored/c.ts',
      'src/linked/b.ts:1:export const b = 3',
      'Nothing matches.',
      expect.stringContaining('regex parse error'),
      '[id]/\na.ts\nignored.ts\nlinked',
      expect.stringContaining('There is no file nothing.'),
    ])
  })

  it('has one working directory, a /tmp, and what is on PATH, but no more of the home', async () => {
    const { child, results } = await fleet.work([
      bash(
        'echo x > made; git add made; git commit -qm "in this repo"; pwd; echo said > /dev/stderr; exit 3',
      ),
      bash('mkdir /tmp/x && echo logged > /tmp/x/log && cat /tmp/x/log && cow'),
      together(call('read', { filePath: '/tmp/x/log' }), call('read', { filePath: '/etc/passwd', limit: 1 })),
      bash(`grep -rs home-secre[t] '${fleet.folder}'; echo looked`),
    ])
    expect(results).toEqual([
      '/workspace\nsaid\n[Exit code 3]',
      'logged\nmoo',
      '1: logged',
      expect.stringMatching(/^1: root/),
      'looked',
    ])
    expect(fleet.repo.git('log', '-1', '--format=%s', child.result.branch)).toBe('in this repo')
    const events = await fleet.api.events(`/chat/children/${child.id}/events`)
    expect(
      events.flatMap(({ type, data }) => (type === 'harness.tool' ? (data.exitCode ?? []) : [])),
    ).toEqual([3, 0, 0])
  })

  it('keeps a server running between commands, holds it still for a checkpoint, and ends it before validation', async () => {
    const mark = `keep-${process.pid}-${user.length}`
    const serve = `node -e 'require("http").createServer((_, r) => { console.log("hit"); r.end("up") }).listen(3000)' ${mark} &`
    // A clean filter runs in the middle of a checkpoint.
    const watch = `git config filter.w.clean 'grep -h ^State /proc/$(cat /tmp/pid)/status >> /tmp/states; cat'; echo 'watched filter=w' > .git/info/attributes; date > watched`
    const { child, results } = await fleet.work(
      [
        bash(`${serve} echo $! > /tmp/pid; until curl -s localhost:3000; do sleep 0.1; done`),
        bash(watch),
        bash(
          'curl -s localhost:3000; curl -s localhost:3000; ls -l /proc/$(cat /tmp/pid)/fd | grep -c socket: > /dev/null && head -n 1 /tmp/states',
        ),
      ],
      { validate: ['! curl -s localhost:3000'] },
    )
    expect([child.error, results.at(-1)]).toEqual([null, expect.stringMatching(/^upupState:\sT/)])
    expect([...processesWith(mark), ...(await fleet.leftovers())]).toEqual([])
  })

  it('gives each of four children its own port 3000', async () => {
    const { api, provider, repo } = fleet
    let listening = 0
    provider.script = async (request) => {
      const serve = `node -e 'require("http").createServer((_, r) => r.end(process.env.OXFLEET_TASK_ID)).listen(3000)' &`
      listening += Number(request.turn === 2)
      if (request.turn === 2) await until(() => listening === 4)
      return turns(
        bash(`${serve} until curl -s localhost:3000; do sleep 0.1; done`),
        bash('curl -s localhost:3000 > heard'),
      )(request)
    }
    const { children } = await api.run({
      tasks: ['a', 'b', 'c', 'd'].map((id) => ({ id, prompt: 'Serve.' })),
    })
    expect(children.map((child) => repo.read(child, 'heard'))).toEqual(['a', 'b', 'c', 'd'])
  })

  it('tells every child the same true things, with the instructions in CLAUDE.md', async () => {
    const [first, second] = [await fleet.work([touch]), await fleet.work([touch])].map(
      ({ requests }) => requests[0],
    )
    expect([second.system, JSON.stringify(second.body.tools)]).toEqual([
      first.system,
      JSON.stringify(first.body.tools),
    ])
    expect(first.system).toMatch(/at \/workspace.*pull request.*Always sign with a haiku/s)
    const told = first.system + JSON.stringify(first.body.tools)
    expect(told).not.toMatch(/repo\/|opencode|Task tool|webfetch|subagent|today/i)
    expect(first.tools).toEqual(expect.arrayContaining(told.match(/oxfleet_\w+/g)))
  })

  it("has git as it is in the user's clone, and leaves other repositories their own identity", async () => {
    const other =
      'cd $(mktemp -d); git init -q; git config user.name Tester; git commit -q --allow-empty -m x; git log --format=%an'
    const { results } = await fleet.work([
      bash(
        'git describe; echo x > new; git add new; git commit -qm New; git diff --name-only main...HEAD; git diff --name-only origin/HEAD; git status --short --ignored',
      ),
      bash(other),
    ])
    expect(results).toEqual([expect.stringMatching(/^v1\.2\.0-1-g\w+\nnew\nnew$/), 'Tester'])

    fleet.repo.git('tag', '-d', 'v1.2.0')
    fleet.repo.git('tag', 'v2')
    expect((await fleet.work([bash('git tag | tee tags')])).results).toEqual(['v2'])
  })

  it('bounds a flood of output, a huge edit and a read of a named pipe', async () => {
    const { child, results } = await fleet.work([
      bash('yes | head -c 300000000'),
      bash('seq 100000; head -c 50000000 /dev/zero | tr "\\0" a > /tmp/huge; mkfifo /tmp/pipe'),
      together(
        call('edit', { filePath: '/tmp/huge', oldString: 'a', newString: 'b' }),
        call('read', { filePath: '/tmp/huge' }),
        call('read', { filePath: '/tmp/pipe' }),
        call('write', { filePath: '/tmp/pipe', content: 'x' }),
        call('grep', { pattern: 'x', path: '/tmp/pipe' }),
        call('bash', { command: 'cat /tmp/pipe', timeout: 500 }),
        touch,
      ),
    ])
    expect([child.state, Math.max(...results.map(({ length }) => length)) < 50_000]).toEqual([
      'completed',
      true,
    ])
    expect(results.slice(0, -1)).toEqual(
      [
        /printed too much/,
        /^1\n2\n.*left out.*\n100000$/s,
        /too large/,
        /^1: a+…/,
        /is a pipe/,
        /is a pipe/,
        /is a pipe/,
        /over 500 ms/,
      ].map((text) => expect.stringMatching(text)),
    )
  })

  it.each([
    ['memoryMb', `node -e 'const all = Buffer.alloc(600e6, 1); setTimeout(() => all, 200000)'`],
    ['processes', 'for n in $(seq 150); do sleep 200 & done; wait'],
    ['diskMb', 'for n in $(seq 60); do head -c 10000000 /dev/zero > /tmp/big$n; sleep 0.05; done; sleep 200'],
  ])('ends a command that passes limits.%s, says why, and goes on', async (limit, command) => {
    const { child, results } = await fleet.work([
      bash(command),
      bash('rm -f /tmp/big*; echo fine | tee touched'),
    ])
    expect([child.state, ...results]).toEqual([
      'completed',
      expect.stringContaining(`(limits.${limit})`),
      'fine',
    ])
  })

  it('counts shared memory once, lets a program wait for all its children, and names a crash', async () => {
    const forks = `perl -e '$big = "x" x 60e6; fork or do { sleep 2; exit } for 1..8; 1 while wait != -1; print "done"'`
    const { results } = await fleet.work([bash(forks), bash('kill -SEGV $$'), bash('ps -ef > touched')])
    expect(results).toEqual(['done', expect.stringMatching(/Segmentation fault.*139/s), '(no output)'])
  })

  it('outlasts a command that kills all that it can, and goes on in another when it is lost', async () => {
    const { api, provider, repo } = fleet
    const [reached, killed] = [gate(), gate()]
    provider.script = async (request) => {
      if (request.turn === 3) reached.open()
      if (request.turn === 3) await killed.opened
      return turns(
        bash('kill -9 1; kill -9 -1'),
        bash('echo 1 >> log'),
        bash('echo $OXFLEET_GENERATION >> log'),
      )(request)
    }
    const { id } = await api.dispatch({ tasks: [{ prompt: 'Kill.' }] })
    await reached.opened
    const [{ id: childId }] = await api.childrenWhen(id, ([child]) => child.checkpoint)
    await until(async () => (await api.get(`/chat/children/${childId}/diff`)).includes('+1'))
    process.kill(Number.parseInt(processesWith(`${childId}/workspace`)[0], 10), 'SIGKILL')
    await api.childrenWhen(id, ([child]) => child.generation === 2)
    killed.open()
    const { child } = await api.finished(id)
    expect([child.attempt, repo.read(child, 'log')]).toEqual([1, '1\n2'])
  })

  it('works a partial clone', async () => {
    const { repo, folder, api } = fleet
    const [whole, partial] = ['whole', 'partial'].map((name) => join(folder, name))
    repo.git('clone', '-q', '.', whole)
    for (const version of ['one', 'two']) {
      writeFileSync(join(whole, 'history'), version)
      repo.git('-C', whole, 'add', 'history')
      repo.git('-C', whole, 'commit', '-qm', version)
    }
    repo.git('-C', whole, 'config', 'uploadpack.allowFilter', 'true')
    repo.git('clone', '-q', '--filter=blob:none', `file://${whole}`, partial)
    repo.git('-C', partial, 'commit', '-q', '--allow-empty', '-m', 'Not pushed')
    handOver(user, whole, partial)
    const { child } = await api.run({
      repository: partial,
      tasks: [sh('a', 'git show HEAD~2:history > old')],
    })
    expect([child.error, child.publication.error]).toEqual([null, null])
    expect(repo.git('-C', partial, 'show', `${child.result.branch}:old`)).toBe('one')
  })
})
