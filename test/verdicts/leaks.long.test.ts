import { execFileSync } from 'node:child_process'
import { connect, createServer } from 'node:net'
import { pipeline } from 'node:stream'
import { afterAll, expect, it, onTestFinished } from 'vitest'
import { listen } from '../../shared/http/server.ts'
import { sh } from '../support/api.ts'
import { findStored, openDatabase } from '../support/database.ts'
import { giteaPath, startGitea } from '../support/forges/gitea.ts'
import { makeProject } from '../support/project.ts'

const project = await makeProject({ env: { SHORT: 'seven77' } })
await project.configure({ repositories: [{ url: project.repo.path, secrets: { validate: ['SHORT'] } }] })
await project.up()
afterAll(project.close)

it('refuses a secret that is too short to hide, by its name', async () => {
  const { body } = await project.api.tryDispatch({ tasks: [sh('one', 'touch a')] })
  expect([body.code, body.detail.includes('SHORT'), body.detail.includes('seven77')]).toEqual([
    'secret_too_short',
    true,
    false,
  ])
})

it.skipIf(!giteaPath)(
  "keeps a URL's credentials out of the database and of ps, also those that an earlier release stored",
  async () => {
    const gitea = await startGitea()
    onTestFinished(gitea.stop)
    const repository = await gitea.makeRepository()
    const { port, pathname } = new URL(repository.url)
    const secret = gitea.tokens.bot

    // Git is at work whenever it connects, so that is when its arguments are read.
    const listings = []
    const relay = createServer((socket) => {
      listings.push(execFileSync('ps', ['-Aww', '-o', 'command='], { encoding: 'utf8' }))
      pipeline(socket, connect(Number(port), '127.0.0.1'), socket, () => {})
    })
    const url = `${(await listen(relay, 0)).replace('//', `//bot:${secret}@`)}${pathname}`
    onTestFinished(() => void relay.close())

    const work = sh('one', 'if [ -f a ]; then touch b; else touch a; fi', { validate: ['test -f b'] })
    const { dispatch } = await project.api.run({ repository: url, tasks: [work] })
    expect([dispatch.state, await findStored(project, [secret])]).toEqual(['failed', []])

    const sql = await openDatabase(project)
    await sql`update dispatches set repository = ${url} where id = ${dispatch.id}`
    await sql.end()
    await project.server.stop()
    const { api } = await project.up()
    const { child } = await api.finished((await api.post(`/chat/dispatches/${dispatch.id}/resume`)).id)
    expect([await repository.tip(child.result.branch), await findStored(project, [secret])]).toEqual([
      child.result.commit,
      [],
    ])
    expect([listings.join().includes('remote-http'), listings.join().includes(secret)]).toEqual([true, false])
  },
)
