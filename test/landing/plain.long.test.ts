import { existsSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { afterAll, describe, expect, it } from 'vitest'
import { hangUp, listen } from '../../shared/http/server.ts'
import { sh } from '../support/api.ts'
import { startFleet } from '../support/project.ts'
import { bash } from '../support/provider.ts'
import { makeRepository } from '../support/repository.ts'
import { until } from '../support/until.ts'
import { claiming, FILES, listing, makeBare, plain, VALIDATE } from './workload.ts'

const fleet = await startFleet()
const { api, cli, provider, folder } = fleet
afterAll(() => fleet.close())

let made = 0
async function work(tasks, more = {}, files = FILES) {
  const repository = await makeBare(folder, `bare-${++made}`, files)
  return {
    repository,
    ...(await api.run({ repository: repository.url, validate: VALIDATE, tasks, ...more })),
  }
}
const landingsOf = async ({ id }) => (await api.get(`/fleet/landings?dispatchId=${id}`)).items
const statesOf = async (dispatch) =>
  Object.fromEntries((await landingsOf(dispatch)).map(({ taskId, state }) => [taskId, state]))
const subjectsOf = async (repository) =>
  (await repository.git('log', '--reverse', '--format=%s', 'origin/main')).split('\n').slice(1)
const markersIn = (repository, ref) => repository.git('log', '-m', '--format=%H', '-s', '-G^<<<<<<< ', ref)
const readyIn = async (url) =>
  (await api.get('/fleet/report')).ready
    .filter(({ repository }) => repository === url)
    .map(({ taskId }) => taskId)

describe('oxfleet land', () => {
  it('lands one commit for each task in the order of their dependencies, and only when asked', async () => {
    const upper = sh('upper', 'rm names/lower; echo upper > names/upper', {
      title: 'Upper',
      dependsOn: ['lower'],
    })
    const { repository, dispatch, by } = await work([upper, plain('lower', { title: 'Lower' })])
    expect([await subjectsOf(repository), by.upper.landing]).toEqual([[], null])
    expect((await cli('land', '--dry-run', dispatch.id)).stdout).toMatch(
      /1 +lower .*cleanly[\s\S]*2 +upper .*cleanly/,
    )
    expect(await landingsOf(dispatch)).toEqual([])

    expect(await cli('land', '--repo', repository.url)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('2 landed'),
    })
    expect(await subjectsOf(repository)).toEqual(['Lower', 'Upper'])
    expect(await repository.files('main')).not.toContain('names/lower')
    const { landing } = await api.get(`/chat/children/${by.upper.id}`)
    expect(landing).toEqual({ state: 'landed', commit: await repository.tip('main'), reason: null })
    expect([
      (await cli('land', dispatch.id)).code,
      await subjectsOf(repository),
      await readyIn(repository.url),
    ]).toEqual([0, ['Lower', 'Upper'], []])
  })

  it.each(['squash', 'merge'])(
    'has conflicts and breaks repaired, and lets no marker in (%s)',
    async (method) => {
      const tasks = [
        ...['a', 'b', 'c'].map((id) => listing(id, 'one')),
        claiming('d', 'x'),
        claiming('e', 'x'),
        plain('f'),
      ]
      const { repository, dispatch } = await work(tasks)
      expect((await cli('land', '--dry-run', dispatch.id)).stdout).toMatch(/2 +b .*conflicts in lists\/one/)
      expect((await cli('land', '--method', method, dispatch.id)).code).toBe(0)
      expect((await landingsOf(dispatch)).map(({ repairs }) => repairs)).toEqual([0, 1, 1, 0, 1, 0])
      expect((await repository.read('main', 'lists/one')).split('\n').sort()).toEqual(['a', 'b', 'c'])
      expect(await markersIn(repository, 'origin/main')).toBe('')
      expect(await repository.git('rev-list', '--count', '--merges', '--first-parent', 'origin/main')).toBe(
        method === 'merge' ? '4' : '0',
      )
    },
  )

  it("sends a conflict to its author's conversation, with what has landed, and trusts a test that conflicted", async () => {
    provider.script = ({ users, results }) =>
      [bash('echo "true # mine" > test/a.test.sh'), bash('echo "true # both" > test/a.test.sh')][
        results.length < users.length ? results.length : 2
      ] ?? { text: 'Done, for #12.' }
    const files = { ...FILES, 'test/a.test.sh': 'true\n' }
    const { repository, dispatch } = await work(
      [{ id: 'own', prompt: 'Change the test' }],
      { validate: ['sh test/a.test.sh'] },
      files,
    )
    await repository.push('main', { 'test/a.test.sh': 'true # theirs\n' })
    expect((await cli('land', dispatch.id)).code).toBe(0)
    const [first, second] = provider.requests.at(-1).users
    expect([first, second]).toEqual([
      expect.stringContaining('Change the test'),
      expect.stringMatching(/test\/a.test.sh[\s\S]*landed meanwhile:\n- \w+ Change files/),
    ])
    expect(await repository.read('main', 'test/a.test.sh')).toBe('true # both')
  })

  it('gives up on work whose repair fails, holds what builds on it, and lands the rest', async () => {
    const stubborn = sh('stubborn', 'echo taken > names/stubborn')
    const { repository, dispatch } = await work([
      stubborn,
      plain('above', { dependsOn: ['stubborn'] }),
      plain('free'),
    ])
    await repository.push('main', { 'names/person': 'taken\n' })
    const { code, stdout } = await cli('land', dispatch.id)
    expect([code, await statesOf(dispatch)]).toEqual([
      3,
      { stubborn: 'failed', above: 'held', free: 'landed' },
    ])
    expect(stdout).toMatch(/Its repair, the child \S+ failed \(no_changes\)/)
  })

  it('pauses while the target is red by itself, blames nobody, and goes on once it is mended', async () => {
    const { repository, dispatch } = await work([plain('a'), plain('b')])
    await repository.push('main', { 'names/second': 'first\n' })
    const { code, stdout } = await cli('land', dispatch.id)
    expect([code, stdout]).toEqual([
      3,
      expect.stringMatching(/main fails by itself[\s\S]*Claimed twice: first/),
    ])
    await repository.push('main', { 'names/second': null })
    await until(async () => (await landingsOf(dispatch)).every(({ state }) => state === 'landed'))
    expect((await landingsOf(dispatch)).map(({ repairs }) => repairs)).toEqual([0, 0])
  })

  it('records a failure that does not repeat as flaky', async () => {
    let asked = 0
    const flaky = createServer((_, response) => response.writeHead(++asked === 2 ? 500 : 200).end())
    const url = await listen(flaky)
    const other = await startFleet({ config: { network: 'open' } })
    try {
      const repository = await makeBare(other.folder, 'flaky')
      const validate = [`curl -sf --noproxy '*' ${url}`]
      const { dispatch } = await other.api.run({ repository: repository.url, validate, tasks: [plain('a')] })
      const { code, stdout } = await other.cli('land', dispatch.id)
      expect([code, stdout]).toEqual([0, expect.stringContaining('the check is flaky')])
    } finally {
      await Promise.all([other.close(), hangUp(flaky)])
    }
  })

  it('holds work that needs its changed checks until a person names it', async () => {
    const cheat = sh(
      'cheat',
      'echo true > check.sh; echo first > names/cheat; echo "Changed checks: they were wrong."',
    )
    const { dispatch, child } = await work([cheat])
    expect([(await cli('land', dispatch.id)).code, await statesOf(dispatch)]).toEqual([3, { cheat: 'held' }])
    expect([(await cli('land', child.id)).code, await statesOf(dispatch)]).toEqual([0, { cheat: 'landed' }])
  })

  it('fast-forwards a clean checkout, and leaves one with changes to its owner', async () => {
    const own = makeRepository(join(folder, 'checked out'), FILES)
    const { dispatch } = await api.run({ repository: own.path, validate: VALIDATE, tasks: [plain('a')] })
    writeFileSync(join(own.path, 'lists/none'), 'Mine.\n')
    const { code, stdout } = await cli('land', dispatch.id)
    expect([code, await statesOf(dispatch), existsSync(join(own.path, 'names/a'))]).toEqual([
      3,
      { a: 'staged' },
      false,
    ])
    expect(stdout).toContain(`git -C '${own.path}' merge --ff-only oxfleet/landed/main`)

    own.commit({})
    expect((await cli('land', dispatch.id)).code).toBe(0)
    expect([
      own.git('status', '--porcelain'),
      own.git('show', 'main:lists/none'),
      own.git('show', 'main:names/a'),
    ]).toEqual(['', 'Mine.', 'a'])
  })
})

it('discards a result, and cleans away only what has landed or was discarded', async () => {
  const own = makeRepository(join(folder, 'tidy'), FILES)
  const tasks = [
    plain('merged'),
    plain('dropped'),
    plain('above', { dependsOn: ['dropped'] }),
    plain('pushed'),
  ]
  const { by } = await api.run({ repository: own.path, validate: VALIDATE, tasks })
  const [merged, dropped] = await Promise.all(
    [by.merged, by.dropped].map(async ({ id }) => (await cli('checkout', id)).stdout.trim()),
  )
  writeFileSync(join(dropped, 'notes'), 'Mine.\n')
  own.git('merge', '--quiet', '--squash', by.merged.result.branch)
  own.commit({})
  expect((await cli('discard', by.dropped.id)).stdout).toContain(`above (${by.above.id})`)
  await cli('discard', by.pushed.id)
  own.git(
    'branch',
    '--force',
    by.pushed.result.branch,
    own.git('commit-tree', '-m', 'Mine', '-p', by.pushed.result.commit, 'HEAD^{tree}'),
  )
  expect(await readyIn(own.path)).toEqual(['above'])

  expect((await cli('clean', '--repo', own.path)).stdout).toContain('Somebody has pushed to it since')
  expect(own.branches()).toEqual([by.above.result.branch, by.pushed.result.branch].sort())
  expect([merged, dropped].map(existsSync)).toEqual([false, true])
})

it('lets a retry merge the base as it is now, and takes none of that for its work', async () => {
  const script =
    'echo a > names/a; if [ -n "$(git rev-list HEAD..origin/main)" ]; then git merge -q --no-edit origin/main; cp lists/new names/b; fi'
  const { repository, child } = await work([sh('a', script, { writeScopes: ['names'] })])
  await repository.push('main', { 'lists/new': 'news\n' })
  const retried = await api.finished(
    (await api.post(`/chat/children/${child.id}/retry`, { message: 'Catch up' })).id,
  )
  expect(retried.child.result.files.map(({ path }) => path)).toEqual(['names/a', 'names/b'])
  expect((await cli('land', child.id)).code).toBe(0)
  expect(await repository.read('main', 'names/b')).toBe('news')
})

it('leaves no conflict marker in the history of an integration', async () => {
  const profile = {
    name: 'mend',
    harness: 'command',
    command: ['sed', '-i', '-E', '/^(<{7}|={7}|>{7})/d', 'lists/one'],
  }
  const other = await startFleet({ config: { profiles: [profile] }, files: FILES })
  try {
    const tasks = ['a', 'b', 'c'].map((id) => listing(id, 'one'))
    const { by } = await other.api.run({ tasks, validate: VALIDATE, integrate: true, profile: 'mend' })
    expect(other.repo.read(by.integrate, 'lists/one').split('\n').sort()).toEqual(['a', 'b', 'c'])
    expect(markersIn(other.repo, by.integrate.result.branch)).toBe('')
    for (const { result } of [by.a, by.b, by.c])
      other.repo.git('merge-base', '--is-ancestor', result.commit, by.integrate.result.commit)
  } finally {
    await other.close()
  }
})

describe('landing and later changes of mind', () => {
  const retry = async ({ id }) =>
    api.finished((await api.post(`/chat/children/${id}/retry`, { message: 'More' })).id)
  /** Its retry adds a file. */
  const twice = (id, more) =>
    sh(id, `if [ -f names/${id} ]; then echo again > names/again; fi; echo ${id} > names/${id}`, more)

  it('does not take a task that undoes the one below it for merged', async () => {
    const { repository, dispatch } = await work([plain('a'), sh('b', 'rm names/a', { dependsOn: ['a'] })])
    expect(await readyIn(repository.url)).toEqual(['a', 'b'])
    expect((await cli('land', dispatch.id)).code).toBe(0)
    expect([await repository.files('main'), (await subjectsOf(repository)).length]).toEqual([
      Object.keys(FILES),
      2,
    ])
  })

  it('lands a retry that is made during a repair, and not the repair of what it replaces', async () => {
    const script = `if grep -q '^<<<' lists/one; then [ -f names/again ] || sleep 600; sed -i -E '/^(<{7}|={7}|>{7})/d' lists/one
      elif [ -f lists/one ]; then echo again > names/again; else echo a > lists/one; fi`
    const { repository, dispatch, child } = await work([sh('a', script)])
    await repository.push('main', { 'lists/one': 'theirs\n' })
    await api.post(`/chat/dispatches/${dispatch.id}/land`)
    await until(async () => (await statesOf(dispatch)).a === 'repairing')
    expect((await cli('land', (await retry(child)).child.id)).code).toBe(0)
    expect(await repository.files('main')).toContain('names/again')
    await until(async () => (await api.leases()).length === 0)
  })

  it('lands nothing that was discarded, by way of its retry, a dependant or an integration', async () => {
    const { repository, dispatch, by } = await work([twice('a'), plain('b', { dependsOn: ['a'] })], {
      integrate: true,
    })
    await retry(by.a)
    expect((await cli('discard', by.a.id)).stdout).toContain(by.integrate.id)
    const codes = []
    for (const { id } of [by.b, by.integrate, dispatch]) codes.push((await cli('land', id)).code)
    expect([codes, await subjectsOf(repository)]).toEqual([[3, 2, 3], []])
  })

  it('does not bring back a commit that was taken off the target while work was staged', async () => {
    const own = makeRepository(join(folder, 'set back'), FILES)
    const { dispatch } = await api.run({ repository: own.path, validate: VALIDATE, tasks: [plain('a')] })
    own.commit({ secret: 'Oops.\n' })
    await api.post(`/chat/dispatches/${dispatch.id}/land`)
    await until(async () => (await statesOf(dispatch)).a === 'staged')
    own.git('reset', '--quiet', '--hard', 'HEAD^')
    expect((await cli('land', dispatch.id)).code).toBe(0)
    expect(own.git('ls-files').split('\n')).toEqual([...Object.keys(FILES), 'names/a'].sort())
  })

  it('says which tasks have nothing to land, and does not exit 0', async () => {
    const { dispatch } = await work([plain('a'), sh('b', 'exit 1')])
    const { code, stdout } = await cli('land', dispatch.id)
    expect([code, stdout]).toEqual([
      1,
      expect.stringMatching(/b: failed, so it has nothing to land[\s\S]*1 landed/),
    ])
  })

  it("blames work that breaks another's check in their batch, and not the target", async () => {
    const { repository, dispatch: careless } = await work([sh('a', 'echo first > names/a')], {
      validate: ['true'],
    })
    const { dispatch } = await api.run({
      repository: repository.url,
      validate: VALIDATE,
      tasks: [plain('b')],
    })
    await cli('land', '--repo', repository.url)
    expect([await statesOf(careless), await statesOf(dispatch)]).toEqual([{ a: 'failed' }, { b: 'landed' }])
  })
})
