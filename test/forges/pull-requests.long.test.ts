import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { askModel } from '../support/ask-model.ts'
import { script, startForgeFleet, story } from '../support/forges/fleet.ts'
import { startGitHub } from '../support/forges/github.ts'
import { until } from '../support/until.ts'

let github, fleet, api, server
beforeAll(async () => {
  github = await startGitHub()
  fleet = await startForgeFleet(github)
  ;({ api, server } = fleet)
})
afterAll(async () => {
  const { differences } = await api.get('/fleet/audit')
  await fleet.close()
  await github.stop()
  expect([...differences, ...github.faults]).toEqual([])
})

const task = (id, lines, more = {}) => ({
  id,
  title: id,
  prompt: script(...lines),
  profile: 'runner',
  ...more,
})
const linkOf = async ({ id }) => (await api.get(`/chat/children/${id}`)).publication.pullRequest
const followUpOf = async (child, n) =>
  api.finished(await until(async () => (await linkOf(child)).followUps[n]))

/** Waits until the pull request has been looked at twice more, so that one look began after this call. */
async function lookedAt(number) {
  const looks = () => github.calls.filter(({ name }) => name === `GET /pulls/${number}/reviews`).length
  const before = looks()
  await until(() => looks() >= before + 3)
}

async function restart(signal, meanwhile) {
  await server.stop(signal)
  await meanwhile?.()
  ;({ api, server } = await fleet.up())
}

async function closeAll(repository) {
  for (const { number } of await repository.pulls()) await repository.close(number)
}

describe("a task file's pull requests", () => {
  it('are stacked on the nearest branches, and follow the merges of several parents', async () => {
    const repository = await github.makeRepository()
    const { by } = await api.run({
      repository: repository.url,
      tasks: [
        task('a', ['echo a > same', 'touch a']),
        task('b', ['echo b > same', 'touch b']),
        task('look', ['echo Fine'], { action: 'explore', dependsOn: ['b'] }),
        task(
          'both',
          ['grep -q "^- same" "$TMPDIR/brief"', 'grep -q "^=======" same', 'echo ab > same', 'rm a'],
          { dependsOn: ['a', 'look'] },
        ),
        task('top', ['touch top'], { dependsOn: ['a', 'both'] }),
      ],
    })
    const [a, b, both, top] = [by.a, by.b, by.both, by.top].map(({ result, publication }) => ({
      ...result,
      ...publication.pullRequest,
    }))
    expect([a.base, b.base, both.base, top.base]).toEqual(['main', 'main', a.branch, both.branch])
    expect((await repository.pulls()).find(({ title }) => title === 'both').body).toContain(
      `Stacked on #${a.number} and #${b.number}`,
    )

    await repository.merge(a.number, 'squash')
    await until(async () => (await linkOf(by.both)).base === b.branch)
    expect(await repository.files(both.branch)).toEqual(['README.md', 'b', 'same'])
    expect(await repository.read(both.branch, 'same')).toBe('ab')
    await repository.close(b.number)
    await until(async () => (await linkOf(by.both)).notice)
    expect((await repository.comments(both.number))[0]).toContain(
      `pull request ${b.number}, which was closed without being merged`,
    )
    await closeAll(repository)
  })

  it('give a conflict with a merged base pull request to the harness', async () => {
    const repository = await github.makeRepository()
    const work = 'if grep -q "^=======" file; then echo resolved > file; else echo b > file; fi'
    const { by } = await api.run({
      repository: repository.url,
      tasks: [task('a', ['echo a > file']), task('b', [work], { dependsOn: ['a'] })],
    })
    await repository.push(by.a.result.branch, { file: 'reviewed\n' })
    await repository.merge(1, 'squash')
    expect((await followUpOf(by.b, 0)).dispatch.state).toBe('completed')
    await lookedAt(2)
    expect(await linkOf(by.b)).toMatchObject({ base: 'main', notice: null, followUps: [expect.any(String)] })
    await repository.merge(2, 'squash')
    expect(await repository.read('main', 'file')).toBe('resolved')
  })
})

describe('a stack that people work on', () => {
  const stackOf = async (...lines) => {
    const repository = await github.makeRepository()
    const tasks = [task('a', lines), task('b', ['echo x >> b'], { dependsOn: ['a'] })]
    return { repository, ...(await api.run({ repository: repository.url, tasks })).by }
  }

  it('carries a fix up, takes out what was amended away, and follows a base pull request that is reopened', async () => {
    const { repository, a, b } = await stackOf('echo x >> a', 'touch secret')
    await repository.setCheck(a.result.commit, 'tests', 'failure', '')
    await repository.setCheck(b.result.commit, 'tests', 'failure', '')
    await until(async () => (await repository.read(b.result.branch, 'a')) === 'x\nx')
    expect((await linkOf(b)).followUps).toEqual([])

    await repository.close(1)
    await until(async () => (await linkOf(b)).notice)
    await repository.amend(a.result.branch, 'secret')
    repository.stored.at(1).state = 'open'
    await repository.merge(1, 'squash')
    await until(async () => (await linkOf(b)).base === 'main')
    expect(await repository.diff('main', b.result.branch)).toEqual(['A\tb'])
  })

  it('says so when a dependent one is merged into a branch that is spent', async () => {
    const { repository, b } = await stackOf('touch a')
    await restart('SIGTERM', async () => {
      for (const number of [1, 2]) await repository.merge(number, 'squash')
    })
    expect(await until(async () => (await linkOf(b)).notice)).toContain('its work has not reached main')
    expect(await story(repository, 2)).toEqual(['notice'])
  })

  it('is not handed to workers that lack its config', async () => {
    const { repository, a, b } = await stackOf('touch a')
    await restart('SIGTERM', async () => {
      const { code, stderr } = await fleet.cli('demo', '--data', fleet.dataDir)
      expect([code, stderr]).toEqual([2, expect.stringContaining('pull requests or machines to look after')])
    })
    await repository.merge((await linkOf(a)).number, 'squash')
    await until(async () => (await linkOf(b)).base === 'main')
    await closeAll(repository)
  })
})

describe('a follow-up', () => {
  it('does not undo a force-push', async () => {
    const repository = await github.makeRepository()
    const { child } = await api.run({
      repository: repository.url,
      tasks: [task('work', ['echo x >> work', 'touch secret'])],
    })
    const { branch, commit } = child.result
    fleet.provider.script = () => repository.amend(branch, 'secret').then(() => ({ text: 'Go on.' }))
    await repository.setCheck(commit, 'tests', 'failure', `\n${script(askModel('wait'))}`)
    expect((await followUpOf(child, 0)).child.publication.error.code).toBe('branch_moved')
    expect(await repository.files(branch)).toEqual(['README.md', 'work'])
    await closeAll(repository)
  })

  it('happens once for each commit and check, up to a cap that outlasts a restart', async () => {
    const repository = await github.makeRepository()
    const { child } = await api.run({
      repository: repository.url,
      tasks: [task('flaky', ['cat "$TMPDIR/brief" >> briefs'])],
    })
    const { branch, commit } = child.result
    const log =
      '2026-01-01T00:00:00.0Z expected 1 to be 2\n2026-01-01T00:00:01.0Z ##[error]Exit code 1\n2026-01-01T00:00:02.0Z Cleaning up\n'
    await repository.setCheck(commit, 'tests', 'failure', 'Red', { log })
    await followUpOf(child, 0)
    const briefs = await repository.read(branch, 'briefs')
    expect(briefs).toMatch(/The check "tests" failed[\s\S]*\nexpected 1 to be 2\n/)
    expect(briefs).not.toContain('Cleaning up')

    await repository.setCheck(commit, 'late, for an old commit', 'failure', '')
    await repository.review(1, { body: 'Not yours to ask', as: 'stranger' })
    await lookedAt(1)
    expect((await linkOf(child)).followUps).toHaveLength(1)

    await repository.review(1, { body: 'Once more' })
    await followUpOf(child, 1)
    await lookedAt(1)
    expect((await linkOf(child)).followUps).toHaveLength(2)

    // This one's harness fails, so the commit stays while its check flaps.
    const head = await repository.tip(branch)
    await repository.setCheck(head, 'tests', 'failure', `\n${script('exit 1')}`)
    expect((await followUpOf(child, 2)).dispatch.state).toBe('failed')
    await until(async () => /did not succeed \(harness_failed\)/.test((await linkOf(child)).notice))
    await repository.setCheck(head, 'tests', 'success', '')
    await until(async () => (await linkOf(child)).notice === null)

    await restart('SIGKILL')
    await repository.setCheck(head, 'tests', 'failure', '')
    await repository.setCheck(head, 'lint', 'failure', '')
    await until(async () =>
      /^The check "lint" failed\. It has had 3 follow-ups/.test((await linkOf(child)).notice),
    )
    expect((await linkOf(child)).followUps).toHaveLength(3)
    expect(await story(repository, 1)).toEqual(['followed', 'followed', 'notice', 'notice'])
    await closeAll(repository)
  })

  it("is not used up by the user's own retries, and shares its task's ceiling", async () => {
    const repository = await github.makeRepository()
    fleet.provider.script = () => ({ text: 'Dear', usage: { completion_tokens: 900 } })
    const { child } = await api.run({
      repository: repository.url,
      tasks: [task('work', ['echo x >> work'], { costCeilingUsd: 0.003 })],
    })
    let last = child
    for (const message of ['One', 'Two', script(askModel('Hello'), askModel('Hello'))])
      last = (await api.finished((await api.post(`/chat/children/${last.id}/retry`, { message })).id)).child
    expect([last.state, last.usage.costUsd]).toEqual(['completed', 0.002])

    await repository.setCheck(
      await repository.tip(child.result.branch),
      'tests',
      'failure',
      `\n${script(askModel('Hello'))}`,
    )
    const { dispatch, child: followUp } = await followUpOf(child, 3)
    expect([dispatch.origin.kind, followUp.error.code, followUp.usage.costUsd]).toEqual([
      'follow-up',
      'task_cost_ceiling',
      0,
    ])
    await closeAll(repository)
  })

  it('keeps what a person pushed while it worked', async () => {
    const repository = await github.makeRepository()
    const { child } = await api.run({ repository: repository.url, tasks: [task('work', ['echo x >> work'])] })
    const { branch, commit } = child.result
    fleet.provider.script = () =>
      repository.push(branch, { 'by-hand': 'mine\n' }).then(() => ({ text: 'Go on.' }))
    await repository.setCheck(commit, 'tests', 'failure', `\n${script(askModel('wait'))}`)
    expect((await followUpOf(child, 0)).dispatch.state).toBe('completed')
    expect([await repository.read(branch, 'work'), await repository.read(branch, 'by-hand')]).toEqual([
      'x\nx',
      'mine',
    ])
  })
})
