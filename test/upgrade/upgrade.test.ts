import { readFileSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import postgres from 'postgres'
import { expect, it, onTestFinished, vi } from 'vitest'
import { startPostgres } from '../../cli/services/postgres.ts'
import { RUNNER } from '../support/forges/fleet.ts'
import { registerPeer } from '../support/peer.ts'
import { hasSandbox, makeProject } from '../support/project.ts'
import { bash, laneFor } from '../support/provider.ts'
import { until } from '../support/until.ts'

/** Starts a fleet on a database that an earlier release left. */
async function restore(file, lane = {}, amend = '') {
  // The stored bundles build on the commit that these dates give.
  for (const name of ['GIT_AUTHOR_DATE', 'GIT_COMMITTER_DATE']) vi.stubEnv(name, '2026-01-01T00:00:00Z')
  const project = await makeProject()
  vi.unstubAllEnvs()
  await project.configure({ profiles: [RUNNER], lanes: [{ ...laneFor(project.provider), ...lane }] })
  const dataDir = join(project.folder, 'servers')
  await mkdir(dataDir, { mode: 0o700 })
  const server = await startPostgres({ dataDir, env: process.env, notify() {} })
  onTestFinished(async () => {
    await project.server?.stop()
    await server.stop()
    await project.close()
  })

  const dump = readFileSync(new URL(file, import.meta.url), 'utf8')
  const sql = postgres(server.url, { max: 1 })
  await sql.unsafe(dump.replaceAll('@REPOSITORY@', project.repo.path) + amend)
  await sql`update public.dispatches set sandbox = ${hasSandbox ? 'required' : 'none'}`.finally(() =>
    sql.end(),
  )
  return Object.assign(await project.up({ DATABASE_URL: server.url }), { databaseUrl: server.url })
}

it('opens the database of the release before forges, and finishes what it left undone', async () => {
  const { api, repo } = await restore('0002_console.sql')
  const [{ id }] = (await api.get('/chat/dispatches')).items
  const { dispatch, by } = await api.finished(id)
  expect(dispatch).toMatchObject({ state: 'failed', backlog: null, counts: { completed: 1, failed: 1 } })
  expect(by.unpublished.attempts).toMatchObject([
    { number: 1, profile: by.unpublished.profile, accepted: true },
  ])
  expect(repo.read(by.unpublished, 'kept')).toBe('kept')

  const { child } = await api.finished((await api.post(`/chat/dispatches/${id}/resume`)).id)
  expect(repo.files(child)).toEqual(['README.md', 'half', 'kept', 'whole'])
  expect((await api.get('/fleet/audit')).differences).toEqual([])
})

it("opens format 1, and goes on with its OpenCode conversation in another provider's format", async () => {
  const { api, repo, provider } = await restore('0009_format_1.sql', { wires: ['messages'] })
  const [{ id }] = (await api.get('/chat/dispatches')).items
  expect((await api.receipt(id)).usage).toMatchObject({ requests: 3, costUsd: 0.029732, cachedShare: 0 })
  expect((await api.get('/fleet/requests')).items.map(({ wire }) => wire)).toEqual(['chat', 'chat', 'chat'])

  provider.script = ({ results }) => (results.length === 2 ? bash('echo three >> log') : { text: 'Done.' })
  const { child } = await api.finished((await api.post(`/chat/dispatches/${id}/resume`)).id)
  expect([repo.read(child, 'one'), repo.read(child, 'log')]).toEqual(['one', 'two\nthree'])
  expect(provider.requests[0].users.at(-1)).toMatch(/^The repository is now at \S*\/workspace,/)
  expect([provider.requests.map(({ wire }) => wire), provider.faults]).toEqual([['messages', 'messages'], []])
  expect((await api.get('/fleet/audit')).differences).toEqual([])
})

it('opens format 1 with a child in every kind of wait, and finishes them all', async () => {
  // As if the server had stopped before admission looked at the resumed child.
  const unseen = `
    update public.children set blocked_by = null where task_id = 'resumed' and state = 'queued';
    delete from public.journal where data::text like '%needs_input%' and child_id in (select id from public.children where blocked_by is null and state = 'queued');`
  const fleet = await restore('0009_every_wait.sql', {}, unseen)
  const { api, repo } = fleet
  const dispatches = (await api.get('/chat/dispatches')).items.toReversed()
  const latest = async () =>
    Object.fromEntries(
      (await Promise.all(dispatches.map(({ id }) => api.children(id))))
        .flat()
        .map((child) => [child.taskId, child]),
    )
  const by = await latest()
  expect(Object.fromEntries(Object.values(by).map(({ taskId, phase }) => [taskId, phase]))).toMatchObject({
    ...{
      answer: 'needs-answer',
      resumed: 'needs-answer',
      'parent/sub': 'needs-answer',
      approval: 'needs-approval',
    },
    ...{ acceptance: 'needs-acceptance', peer: 'needs-peer', ceiling: 'quota-blocked' },
    ...{ dependency: 'queued', parent: 'queued', gate: 'queued' },
  })
  expect(dispatches.flatMap(({ origin }) => origin?.kind ?? []).sort()).toEqual([
    'follow-up',
    'resume',
    'retry',
  ])
  const sql = postgres(fleet.databaseUrl, { max: 1 })
  const caps =
    await sql`select distinct a.spent::int from children join budget_accounts a on a.id = cap_account_id`.finally(
      () => sql.end(),
    )
  expect([...caps]).toEqual([{ spent: 2_000_000 }])

  fleet.provider.script = () => ({ text: 'Here.' })
  const order = (name, verb, body) => api.post(`/chat/children/${by[name].id}/${verb}`, body)
  for (const name of ['answer', 'resumed', 'parent/sub']) await order(name, 'answer', { content: 'Blue' })
  for (const name of ['approval', 'gate']) await order(name, 'approve')
  await order('acceptance', 'accept', {})
  await api.post(`/chat/dispatches/${by.gate.dispatchId}/unpause`)
  await api.patch(by.ceiling.dispatchId, { costCeilingUsd: 1 })
  await (await registerPeer(fleet, 'grace')).work(by.peer, 'touch peer')

  await until(async () => (await api.get('/chat/dispatches?open=true')).items.length === 0)
  const ended = await latest()
  const waited =
    'answer resumed approval acceptance peer ceiling dependency gate pause host validation'.split(' ')
  for (const name of waited) expect(repo.files(ended[name]), name).toContain(name)
  expect(repo.read(ended.parent, 'sub')).toBe('The answer: Blue')
  expect((await api.get('/fleet/audit')).differences).toEqual([])
})
