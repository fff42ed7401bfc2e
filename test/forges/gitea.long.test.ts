import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { addIssues, backlogOf, onForge, script, startForgeFleet, story } from '../support/forges/fleet.ts'
import { giteaPath, startGitea } from '../support/forges/gitea.ts'
import { makeProject } from '../support/project.ts'
import { bash, turns, write } from '../support/provider.ts'
import { until } from '../support/until.ts'

describe.skipIf(!giteaPath)('on a real Gitea', () => {
  let gitea, fleet, api
  beforeAll(async () => {
    gitea = await startGitea()
    fleet = await startForgeFleet(gitea, { settings: { pollSeconds: 3 } })
    api = fleet.api
  })
  afterAll(async () => {
    await fleet.close()
    await gitea.stop()
  })

  it('turns 15 issues with a three-deep chain into 15 pull requests and closeouts, through OpenCode', async () => {
    const repository = await gitea.makeRepository({ labels: ['agent'] })
    for (let n = 1; n <= 15; n++) {
      await repository.addIssue({
        title: `Write part ${n}`,
        body: n === 2 ? 'Depends on #9.' : '',
        labels: ['agent'],
      })
    }
    await repository.block(1, 2)
    await repository.addIssue({ title: 'Not for agents', labels: [] })
    const project = await makeProject(onForge(gitea, { settings: { pollSeconds: 30 } }))
    project.provider.script = (request) => {
      const [, n] = /Write part (\d+)/.exec(request.prompt)
      return turns(write(`part-${n}`, `${n}\n`), { text: `Done, @owner. This fixes #16.` })(request)
    }
    const flags = [
      '--label',
      'agent',
      '--validate',
      'ls part-*',
      '--no-prove',
      '--concurrency',
      '15',
      '--cost-ceiling',
      '1',
      '--json',
    ]
    const { code, stdout, stderr } = await project
      .cli('run', '--backlog', '--repo', repository.url, ...flags)
      .finally(project.close)
    expect(code, stderr).toBe(0)
    expect(stderr).toContain('Backlog of issues labelled "agent" (15 to take now)')

    const { children } = JSON.parse(stdout)
    const pulls = await repository.pulls()
    const pullOf = (n) => pulls.find(({ title }) => title === `Write part ${n}`)
    expect([children.length, pulls.length]).toEqual([15, 15])
    for (const { id, issue, result, publication } of children) {
      const pull = pullOf(issue.number)
      const base = { 1: pullOf(2).branch, 2: pullOf(9).branch }[issue.number] ?? 'main'
      expect(pull).toMatchObject({
        base,
        branch: result.branch,
        body: expect.stringMatching(`^Closes #${issue.number}\\.`),
      })
      expect(pull.body).not.toMatch(/@owner|#16\b/)
      expect(publication.pullRequest).toMatchObject({ number: pull.number, base, state: 'open' })
      expect(await story(repository, issue.number)).toEqual(['claimed', 'closeout'])
      const closeout = (await repository.comments(issue.number))[1]
      for (const part of [`#${pull.number}.`, result.commit, ': ls part-*', '2 model requests', id])
        expect(closeout).toContain(part)
    }
    expect(await repository.diff(pullOf(2).branch, pullOf(1).branch)).toEqual(['A\tpart-1'])
    expect(await repository.files(pullOf(1).branch)).toEqual(['README.md', 'part-1', 'part-2', 'part-9'])
    expect(await repository.comments(16)).toEqual([])
  })

  it('keeps a file deleted when the pull request that added it is squashed, all the way up a stack', async () => {
    const repository = await gitea.makeRepository()
    await repository.addIssue({ title: 'A', body: script('echo a > doomed', 'echo a > kept') })
    await repository.addIssue({ title: 'B', body: `Blocked by #1\n${script('rm doomed', 'echo b >> kept')}` })
    await repository.addIssue({ title: 'C', body: `Depends on #2\n${script('echo c >> kept')}` })
    const { children } = await api.run(backlogOf(repository))
    const [a, b, c] = await repository.pulls()
    const baseOf = async (n) =>
      (await api.get(`/chat/children/${children[n].id}`)).publication.pullRequest.base
    const byHand = await repository.push(b.branch, { 'by-hand': 'mine\n' })

    await repository.merge(a.number, 'squash')
    await until(async () => (await baseOf(1)) === 'main')
    expect((await repository.pulls()).map(({ base }) => base)).toEqual(['main', 'main', b.branch])
    expect(await repository.diff('main', b.branch)).toEqual(['A\tby-hand', 'D\tdoomed', 'M\tkept'])
    expect(await repository.git('rev-list', `origin/${b.branch}`)).toContain(byHand)

    // Deleting the branch makes Gitea retarget by itself, but not restack.
    await repository.merge(b.number, 'squash', { deleteBranch: true })
    await until(async () => String(await repository.diff('main', c.branch)) === 'M\tkept', { everyMs: 500 })
    await repository.merge(c.number, 'merge')
    expect(await repository.files('main')).toEqual(['README.md', 'by-hand', 'kept'])
    expect(await repository.read('main', 'kept')).toBe('a\nb\nc')

    await until(async () => (await repository.claimed()).length === 0, { everyMs: 500 })
    expect(await repository.issues()).toMatchObject(Array(3).fill({ state: 'closed', labels: ['oxfleet'] }))
  })

  it("resumes the child's own conversation when a reviewer asks for changes", async () => {
    const repository = await gitea.makeRepository()
    fleet.provider.script = turns(
      write('name', 'first\n'),
      { text: 'I chose "first".' },
      bash('ls; echo second > name'),
    )
    const { dispatch, child } = await api.run({
      repository: repository.url,
      tasks: [{ prompt: 'Choose a name' }],
    })
    const { branch } = child.result
    await repository.push(branch, { 'by-hand': 'mine\n' })
    await repository.review(1, { body: 'Try again', inline: { path: 'name', body: 'Call it second' } })

    const id = await until(
      async () => (await api.children(dispatch.id))[0].publication.pullRequest.followUps[0],
    )
    const followUp = await api.finished(id)
    expect(followUp.dispatch).toMatchObject({
      state: 'completed',
      followsUp: child.id,
      conversationId: dispatch.conversationId,
    })
    expect(followUp.dispatch.chargedUsd).toBeCloseTo(
      dispatch.usage.costUsd + followUp.dispatch.usage.costUsd,
      9,
    )
    const last = fleet.provider.requests.at(-1)
    expect(last.users).toEqual([
      expect.stringMatching(/^Choose a name/),
      expect.stringMatching(/Try again[\s\S]*Call it second/),
    ])
    expect(last.results.at(-1)).toContain('by-hand')
    expect([await repository.read(branch, 'name'), await repository.read(branch, 'by-hand')]).toEqual([
      'second',
      'mine',
    ])
    expect(await repository.pulls()).toHaveLength(1)
    expect(await story(repository, 1)).toEqual(['followed'])
    expect(fleet.provider.faults).toEqual([])
    await repository.close(1)
  })

  it('names a protected branch, keeps the work, and publishes it on a resume', async () => {
    const repository = await gitea.makeRepository()
    await addIssues(repository, 1)
    const unprotect = await repository.protect('oxfleet/**')
    const { dispatch, child } = await api.run(backlogOf(repository))
    expect(dispatch.state).toBe('failed')
    expect(child.publication.error.message).toMatch(
      new RegExp(`refused the branch ${child.result.branch}[\\s\\S]*protected branch`),
    )
    expect(await repository.issue(1)).toMatchObject({
      state: 'open',
      labels: expect.arrayContaining(['oxfleet:failed']),
    })
    expect(await repository.claimed()).toEqual([])

    await unprotect()
    const resumed = await api.finished((await api.post(`/chat/dispatches/${dispatch.id}/resume`)).id)
    expect(resumed.dispatch.state).toBe('completed')
    expect(await repository.tip((await repository.pulls())[0].branch)).toBe(child.result.commit)
    expect(await story(repository, 1)).toEqual(['claimed', 'released', 'claimed', 'closeout'])
    expect((await repository.issue(1)).labels).toEqual(['oxfleet', 'oxfleet:claimed'])
    expect((await api.get('/fleet/audit')).differences).toEqual([])
  })
})
