import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { askModel } from '../support/ask-model.ts'
import { openDatabase } from '../support/database.ts'
import { callTool } from '../support/delegate.ts'
import { addIssues, backlogOf, onForge, script, startForgeFleet, story } from '../support/forges/fleet.ts'
import { startGitHub } from '../support/forges/github.ts'
import { makeMeter } from '../support/forges/github-meter.ts'
import { until } from '../support/until.ts'

let github, fleet, api
beforeAll(async () => {
  github = await startGitHub()
  fleet = await startForgeFleet(github)
  api = fleet.api
})
afterAll(async () => {
  const { differences } = await api.get('/fleet/audit')
  await fleet.close()
  await github.stop()
  expect([...differences, ...github.faults]).toEqual([])
})

const watch = (repository, more, dispatch) =>
  api.post('/watches', { dispatch: backlogOf(repository, dispatch), ...more })
const read = async ({ id }) => (await api.get('/watches')).items.find((one) => one.id === id)
const stop = ({ id }) => api.post(`/watches/${id}/stop`)
const when = (made, state) => until(() => read(made).then((now) => now.state === state && now))
const pullsWhen = (repository, count) => until(async () => (await repository.pulls()).length === count)

async function polled(times) {
  const looks = () => github.calls.filter(({ name }) => name === 'GET /issues').length
  const before = looks()
  await until(() => looks() >= before + times)
}

describe('a watch', () => {
  it('costs nothing while idle, and drafts proposals once for each drain', async () => {
    const repository = await github.makeRepository()
    const goal = await api.post('/goals', { repository: repository.url, objective: 'More files' })
    fleet.provider.script = () => ({
      text: `[{"title": "Idea ${fleet.provider.requests.length}", "body": ""}]`,
    })
    const made = await watch(repository, {}, { goalId: goal.id })
    for (const count of [1, 2]) {
      await addIssues(repository, 1)
      await until(async () => (await api.get(`/proposals?goalId=${goal.id}`)).items.length === count)
    }
    const { dispatchId } = await when(made, 'watching')
    await polled(4)
    github.meter = makeMeter({ speed: 1 })
    await polled(6)
    expect([github.meter.counted, (await read(made)).dispatchId, fleet.provider.requests.length]).toEqual([
      0,
      dispatchId,
      2,
    ])
    github.meter = undefined
    await stop(made)

    await addIssues(repository, 2)
    const { dispatch } = await api.run(backlogOf(repository, { goalId: goal.id, backlog: { limit: 1 } }))
    expect([dispatch.counts.completed, dispatch.backlog.drafted.proposals]).toEqual([1, 1])
  })

  it("shares a day's ceiling between its dispatches, and goes on with the next day's", async () => {
    const repository = await github.makeRepository()
    fleet.provider.script = () => ({ text: 'Dear', usage: { completion_tokens: 900 } })
    const addDear = () =>
      repository.addIssue({ body: script(askModel('Hello'), askModel('Hello'), 'touch file') })
    const made = await watch(repository, { dailyCostUsd: 0.0025 })
    await addDear()
    await pullsWhen(repository, 1)
    const first = await when(made, 'watching')
    await addDear()
    const { dispatchId } = await when(made, 'working')
    const [{ blockedBy }] = await api.childrenWhen(dispatchId, ([child]) => child?.state === 'quota-blocked')
    expect(blockedBy).toMatchObject({
      code: 'cost_ceiling',
      retryAt: expect.stringContaining('T00:00:00'),
      message: expect.stringContaining('midnight'),
    })
    expect((await read(made)).spentTodayUsd).toBe(first.spentTodayUsd)
    await expect(api.patch(dispatchId, { costCeilingUsd: 5 })).rejects.toThrow('ceiling_is_daily')

    // What is stored is made a day older.
    const sql = await openDatabase(fleet)
    const [today, yesterday] = [0, 86_400_000].map(
      (ms) => `watch ${made.id} ${new Date(Date.now() - ms).toISOString().slice(0, 10)}`,
    )
    await sql.begin((tx) => [
      tx`insert into budget_accounts (id, ceiling, spent) select ${yesterday}, ceiling, spent from budget_accounts where id = ${today}`,
      tx`update dispatches set account_id = ${yesterday} where account_id = ${today}`,
      tx`delete from budget_accounts where id = ${today}`,
    ])
    await sql.end()
    const { dispatch } = await api.finished(dispatchId)
    expect([dispatch.state, dispatch.chargedUsd, (await read(made)).spentTodayUsd]).toEqual([
      'completed',
      first.spentTodayUsd,
      first.spentTodayUsd,
    ])
    await stop(made)
  })

  it('has an issue labelled again that a stranger has changed, and does not take back what a person stopped', async () => {
    const repository = await github.makeRepository()
    await repository.addIssue({ as: 'stranger', body: script('touch harmless') })
    await new Promise((resolve) => setTimeout(resolve, 5))
    await repository.edit(1, script('sleep 1000'), 'stranger')
    const made = await watch(repository)
    await until(async () => (await repository.issue(1)).labels.length === 0)
    expect(await repository.comments(1)).toEqual([expect.stringContaining('label it again')])
    await when(made, 'watching')

    await repository.label(1, 'oxfleet')
    const [child] = await until(async () =>
      api.children((await read(made)).dispatchId).then((all) => all.length > 0 && all),
    )
    await api.post(`/chat/children/${child.id}/cancel`)
    await api.finished(child.dispatchId)
    await polled(4)
    expect([(await read(made)).dispatchId, (await repository.issue(1)).labels]).toEqual([
      child.dispatchId,
      ['oxfleet', 'oxfleet:stopped'],
    ])

    await repository.unlabel(1, 'oxfleet:stopped')
    await api.post(`/chat/dispatches/${(await when(made, 'working')).dispatchId}/cancel`)
    await when(made, 'stopped')
  })

  it('takes issues while a question waits, also after a stop and when they come back, and leaves one when told to', async () => {
    const repository = await github.makeRepository()
    await repository.addIssue({ body: script(callTool('ask', { question: 'Which?' })) })
    await repository.addIssue({ body: script('exit 1') })
    const made = await watch(repository)
    const isLabelled = (number, label) =>
      until(async () => (await repository.issue(number)).labels.includes(label))
    await isLabelled(2, 'oxfleet:failed')
    expect(await stop(made)).toMatchObject({ state: 'stopped', stoppedBy: 'operator' })
    await repository.addIssue({ body: script('touch later') })
    await repository.addIssue({ body: script('touch never') })
    await repository.edit(2, script('touch mended'))
    await repository.unlabel(2, 'oxfleet:failed')
    await repository.block(4, 1)
    await api.post(`/watches/${made.id}/start`)
    await pullsWhen(repository, 2)
    await repository.comment(4, '/oxfleet stop')
    await isLabelled(4, 'oxfleet:stopped')
    await stop(made)
  })

  it('from the config keeps its hours, says why a base is broken, and goes on when that is mended', async () => {
    const repository = await github.makeRepository()
    await addIssues(repository, 1)
    const hour = new Date().getUTCHours()
    const configure = (watch) =>
      fleet.configure({
        ...onForge(github).config,
        profiles: [{ ...onForge(github).config.profiles[0], name: 'task' }],
        repositories: [{ url: repository.url, validate: ['test -e mended'], watch }],
      })
    await configure({ hours: `${(hour + 2) % 24}-${(hour + 3) % 24} UTC` })
    const made = await until(async () =>
      (await api.get('/watches')).items.find(({ isConfigured }) => isConfigured),
    )
    expect(made).toMatchObject({ state: 'resting', dispatchId: null })
    await expect(watch(repository, {}, { profile: undefined })).rejects.toThrow('watch_configured')

    await configure({ dailyCostUsd: 3 })
    expect(await when(made, 'troubled')).toMatchObject({ dailyCostUsd: 3, error: { code: 'base_broken' } })
    await repository.push('main', { mended: 'yes\n' })
    await until(async () => (await story(repository, 1)).includes('closeout'))
    await stop(made)
    await configure({ dailyCostUsd: 2, labels: [] })
    expect(await until(() => read(made).then((now) => now.dailyCostUsd === 2 && now))).toMatchObject({
      state: 'stopped',
      labels: [],
    })
    await configure(undefined)
    await until(async () => !(await read(made)).isConfigured)
    await expect(api.post(`/watches/${made.id}/start`)).rejects.toThrow('no longer has this watch')
    expect((await fleet.cli('watch', made.id.slice(0, 8))).stdout).toMatch(
      /set up by the config.*\n.*It is stopped/,
    )
  })
})
