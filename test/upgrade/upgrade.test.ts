import { readFileSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import postgres from 'postgres'
import { expect, it, onTestFinished, vi } from 'vitest'
import { startPostgres } from '../../cli/services/postgres.ts'
import { makeProject } from '../support/project.ts'

it('opens the database of the release before forges, and finishes what it left undone', async () => {
  // The stored bundles build on the commit that these dates give.
  for (const name of ['GIT_AUTHOR_DATE', 'GIT_COMMITTER_DATE']) vi.stubEnv(name, '2026-01-01T00:00:00Z')
  const project = await makeProject({ config: { sandbox: 'none' } })
  vi.unstubAllEnvs()
  const dataDir = join(project.folder, 'servers')
  await mkdir(dataDir, { mode: 0o700 })
  const server = await startPostgres({ dataDir, env: process.env, notify() {} })
  onTestFinished(async () => {
    await project.server?.stop()
    await server.stop()
    await project.close()
  })

  const dump = readFileSync(new URL('0002_console.sql', import.meta.url), 'utf8')
  const sql = postgres(server.url, { max: 1 })
  await sql.unsafe(dump.replaceAll('@REPOSITORY@', project.repo.path))
  await sql`update public.dispatches set sandbox = 'none'`.finally(() => sql.end())

  const { api, repo } = await project.up({ DATABASE_URL: server.url })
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
