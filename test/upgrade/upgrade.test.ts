import { readFileSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import postgres from 'postgres'
import { expect, it, onTestFinished, vi } from 'vitest'
import { startPostgres } from '../../cli/services/postgres.ts'
import { hasSandbox, makeProject } from '../support/project.ts'
import { bash, laneFor } from '../support/provider.ts'

/** Starts a fleet on a database that an earlier release left. */
async function restore(file, lane = {}) {
  // The stored bundles build on the commit that these dates give.
  for (const name of ['GIT_AUTHOR_DATE', 'GIT_COMMITTER_DATE']) vi.stubEnv(name, '2026-01-01T00:00:00Z')
  const project = await makeProject()
  vi.unstubAllEnvs()
  await project.configure({ lanes: [{ ...laneFor(project.provider), ...lane }] })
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
  await sql.unsafe(dump.replaceAll('@REPOSITORY@', project.repo.path))
  await sql`update public.dispatches set sandbox = ${hasSandbox ? 'required' : 'none'}`.finally(() =>
    sql.end(),
  )
  return project.up({ DATABASE_URL: server.url })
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
