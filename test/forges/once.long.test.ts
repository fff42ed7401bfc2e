import postgres from 'postgres'
import { describe, expect, it, onTestFinished } from 'vitest'
import { startCluster } from '../support/cluster.ts'
import { refusal } from '../support/forges/fake-server.ts'
import { addIssues, backlogOf, onForge, script, startForgeFleet, story } from '../support/forges/fleet.ts'
import { startGitHub } from '../support/forges/github.ts'
import { until } from '../support/until.ts'
import { raceInstallations } from './drills.ts'

async function started(starting, stop) {
  const part = await starting
  onTestFinished(() => part[stop](), 60_000)
  return part
}

describe('nothing is done twice', () => {
  it('by two installations that race over a backlog', async () => {
    await raceInstallations(await started(startGitHub(), 'stop'), 12)
  })

  it('by twenty dispatches at once for one issue, with mixed keys and a restart midway', async () => {
    const github = await started(startGitHub(), 'stop')
    const fleet = await started(startForgeFleet(github, { settings: { timeoutSeconds: 3 } }), 'close')
    const repository = await github.makeRepository()
    await addIssues(repository, 1)
    const request = backlogOf(repository, { backlog: { prove: false } })
    const postAll = () => Array.from({ length: 20 }, (_, n) => fleet.api.dispatch(request, `key-${n % 7}`))
    const cutShort = postAll()
    await Promise.race(cutShort)
    await Promise.all([fleet.server.stop('SIGKILL'), Promise.allSettled(cutShort)])
    await fleet.up()

    const ids = new Set((await Promise.all(postAll())).map(({ id }) => id))
    const ends = await Promise.all([...ids].map(fleet.api.finished))
    expect((await fleet.api.get('/chat/dispatches')).items).toHaveLength(7)
    expect(ends.flatMap(({ children }) => children)).toMatchObject([{ state: 'completed', attempt: 1 }])
    expect(await story(repository, 1)).toEqual(['claimed', 'closeout'])
    expect(await repository.pulls()).toHaveLength(1)
  })

  it('when the forge worker is killed between each write and its record', async () => {
    const github = await started(startGitHub(), 'stop')
    const roles = [['admission', 'provisioning', 'monitoring'], ['forge']]
    const cluster = await started(
      startCluster({ ...onForge(github, { settings: { timeoutSeconds: 3 } }), workers: roles }),
      'close',
    )
    const { api, workers } = cluster
    const sql = postgres(cluster.urls.DATABASE_URL, { max: 1 })
    onTestFinished(() => sql.end())
    const repository = await github.makeRepository()
    await repository.addIssue({ body: script('echo a >> a') })
    await repository.addIssue({ body: `Depends on #1\n${script('rm a', 'touch b')}` })
    await repository.addIssue({ body: script('exit 1') })

    const killedAt = new Set()
    let turn = Promise.resolve()
    async function restart() {
      await workers[1].stop('SIGKILL')
      // The first time, its intents and job locks run out by themselves. After that the test does not wait for them.
      if (killedAt.size > 1)
        await Promise.all([sql`update intents set deadline = now()`, cluster.flushRedis()])
      await workers[1].start()
    }
    github.afterWrite = async ({ name, text }) => {
      const [words = ''] = (name.includes('/issues/') && /Oxfleet('s| has) \w+|oxfleet:\w+/.exec(text)) || []
      const kind = `${name.replace(/(?<=heads)\/.*|\/\d+/g, '')} ${words}`.trim()
      if (!killedAt.has(kind)) turn = turn.then(restart)
      killedAt.add(kind)
      await turn
    }

    cluster.provider.script = () => ({ text: '[{"title": "Next", "body": ""}]' })
    const goal = await api.post('/goals', { repository: repository.url, objective: 'More' })
    const { dispatch, by } = await api.run(backlogOf(repository, { concurrency: 1, goalId: goal.id }))
    const [a, b] = await repository.pulls()
    await repository.merge(a.number, 'squash')
    await until(
      async () =>
        String(await repository.claimed()) === '2' &&
        (await api.get(`/chat/children/${by['issue-2'].id}`)).publication.pullRequest.base === 'main',
    )
    const [{ id }] = (await api.get('/proposals')).items
    await api.post(`/proposals/${id}/approve`)
    await until(async () => (await api.get(`/proposals/${id}`)).state === 'created')

    await turn
    expect([...killedAt].sort()).toEqual([
      'DELETE /issues/labels/oxfleet%3Aclaimed',
      'PATCH /pulls',
      'POST /issues',
      'POST /issues/comments Oxfleet has claimed',
      'POST /issues/comments Oxfleet has released',
      "POST /issues/comments Oxfleet's work",
      'POST /issues/labels oxfleet:claimed',
      'POST /issues/labels oxfleet:failed',
      'POST /pulls',
      'create refs/heads',
      'create refs/oxfleet/claims',
      'delete refs/oxfleet/claims',
      'move refs/heads',
    ])
    expect(dispatch.counts).toMatchObject({ completed: 2, failed: 1 })
    expect(await Promise.all([1, 2, 3].map((n) => story(repository, n)))).toEqual([
      ['claimed', 'closeout'],
      ['claimed', 'closeout'],
      ['claimed', 'released'],
    ])
    const made = (pattern) =>
      github.calls.filter(({ name, status }) => pattern.test(name) && status < 300).length
    expect([/^create refs\/oxfleet/, /^POST \/pulls/, /^move refs/, /^POST \/issues$/].map(made)).toEqual([
      3, 2, 1, 1,
    ])
    expect(await repository.diff('main', b.branch)).toEqual(['D\ta', 'A\tb'])
    expect([...(await api.get('/fleet/audit')).differences, ...github.faults]).toEqual([])
  })

  it('when the answer to a write is an error, though the write was made', async () => {
    const github = await started(startGitHub(), 'stop')
    const fleet = await started(startForgeFleet(github, { settings: { timeoutSeconds: 1 } }), 'close')
    const repository = await github.makeRepository()
    await addIssues(repository, 1)
    github.afterWrite = () => refusal(502, 'Bad Gateway')
    const { dispatch } = await fleet.api.run(backlogOf(repository))
    expect(dispatch.state).toBe('completed')
    expect(await story(repository, 1)).toEqual(['claimed', 'closeout'])
    expect(await repository.pulls()).toHaveLength(1)
  })

  it('when an operator breaks the claim of an installation that is dead, and it comes back', async () => {
    const github = await started(startGitHub(), 'stop')
    const [dead, alive] = await Promise.all([1, 2].map(() => started(startForgeFleet(github), 'close')))
    const repository = await github.makeRepository()
    await repository.addIssue({ body: script('touch work') })
    const { id } = await dead.api.dispatch(
      backlogOf(repository, { validate: ['sleep 600'], backlog: { prove: false } }),
    )
    await dead.api.childrenWhen(id, ([child]) => child?.state === 'running')
    expect(await dead.cli('claims', '--repo', repository.url, '--break', '1')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('is working on issue #1'),
    })
    await dead.server.stop()

    expect((await alive.api.run(backlogOf(repository))).dispatch.backlog.left).toMatchObject([
      { number: 1, reason: 'it is claimed' },
    ])
    expect((await alive.cli('claims', '--repo', repository.url)).stdout).toMatch(
      new RegExp(`#1 .* another +${id}`),
    )
    await alive.server.stop()
    expect(await alive.cli('claims', '--repo', repository.url, '--break', '1')).toMatchObject({ code: 0 })
    expect((await (await alive.up()).api.run(backlogOf(repository))).dispatch.counts.completed).toBe(1)

    expect((await (await dead.up()).api.finished(id)).child).toMatchObject({
      state: 'cancelled',
      error: { code: 'claim_broken' },
    })
    expect(await story(repository, 1)).toEqual(['claimed', 'released', 'claimed', 'closeout'])
    expect(await repository.claimed()).toEqual([1])
  })
})
