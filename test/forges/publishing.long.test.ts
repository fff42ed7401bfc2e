import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { execa } from 'execa'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { askModel } from '../support/ask-model.ts'
import { addIssues, backlogOf, onForge, script, story } from '../support/forges/fleet.ts'
import { startGitHub } from '../support/forges/github.ts'
import { GUARD_WORKFLOWS } from '../support/forges/github-habits.ts'
import { startOpenAgents } from '../support/forges/openagents.ts'
import { makeProject } from '../support/project.ts'
import { until } from '../support/until.ts'

let github, openagents, signed, fleet, api
beforeAll(async () => {
  ;[github, openagents] = [await startGitHub(), await startOpenAgents()]
  signed = await github.makeRepository()
  const { config, env } = onForge(github)
  const repositories = [{ url: signed.url, signingKey: 'key', commitAuthor: 'Night Shift <bot@example.com>' }]
  const project = await makeProject({
    env,
    config: { ...config, forges: [github.config, openagents.config], repositories },
  })
  fleet = await project.up()
  api = fleet.api
})
afterAll(async () => {
  const { differences } = await api.get('/fleet/audit')
  await Promise.all([fleet.close(), github.stop(), openagents.stop()])
  expect([...differences, ...github.faults, ...openagents.faults]).toEqual([])
})

const task = (id, line, more) => ({ id, title: id, prompt: script(line), profile: 'runner', ...more })
const linkOf = async ({ id }) => (await api.get(`/chat/children/${id}`)).publication.pullRequest

describe('on GitHub', () => {
  it("a branch that is only behind main's workflows takes main in, and one that changes them is refused", async () => {
    const repository = await github.makeRepository()
    await repository.onPush(GUARD_WORKFLOWS)
    fleet.provider.script = () =>
      repository.push('main', { '.github/workflows/ci.yml': 'new\n' }).then(() => ({ text: 'Go on.' }))
    const { by } = await api.run({
      repository: repository.url,
      tasks: [
        task('behind', `${askModel('wait')} > file`),
        task('meddles', 'mkdir -p .github/workflows; touch .github/workflows/own.yml'),
      ],
    })
    expect(await repository.diff('main', by.behind.result.branch)).toEqual(['A\tfile'])
    expect(by.meddles.publication).toMatchObject({
      state: 'failed',
      error: { message: expect.stringContaining('without workflow scope') },
    })
  })

  it('a check that fails on the base too, or for its author, buys no follow-up', async () => {
    const repository = await github.makeRepository()
    await repository.setCheck(await repository.tip('main'), 'tests', 'failure', '')
    const { child } = await api.run({ repository: repository.url, tasks: [task('work', 'echo x >> work')] })
    await repository.setCheck(child.result.commit, 'tests', 'failure', '')
    await repository.setCheck(child.result.commit, 'Vercel', 'failure', 'Authorization required to deploy.', {
      isStatus: true,
    })
    await until(async () =>
      /"tests" failed.*"Vercel" failed.*not followed up/.test((await linkOf(child)).notice),
    )
    expect((await linkOf(child)).followUps).toEqual([])
  })

  it("a pull request that its base branch's deletion has closed is replaced, and an issue closes upon a merge into any base", async () => {
    const repository = await github.makeRepository()
    await repository.push('release', { release: 'yes\n' }, 'main')
    await addIssues(repository, 1)
    await repository.addIssue({ title: 'Above', body: `Depends on #1\n${script('touch above')}` })
    const { children } = await api.run(backlogOf(repository, { baseRef: 'release' }))
    await repository.merge(3, 'squash')
    await repository.deleteBranch(children[0].result.branch)
    await until(async () => (await linkOf(children[1])).number === 5)
    await until(
      async () => String(await repository.diff('release', children[1].result.branch)) === 'A\tabove',
    )
    expect((await repository.pulls())[2]).toMatchObject({
      title: 'Above',
      base: 'release',
      body: expect.stringMatching(/^Closes #2.*replaces #4/s),
    })

    await repository.merge(5, 'squash')
    await until(async () => (await repository.claimed()).length === 0)
    expect(await repository.issues()).toMatchObject(Array(2).fill({ state: 'closed', labels: ['oxfleet'] }))
    expect(await story(repository, 2)).toEqual(['claimed', 'closeout'])
  })

  it('every commit is signed with a signingKey, and a key that cannot sign refuses the dispatch', async () => {
    const commit = 'touch a; git add a; git commit -qm "Add a"; touch more'
    const request = {
      repository: signed.url,
      tasks: [task('a', commit), task('b', 'touch b'), task('both', 'touch both', { dependsOn: ['a', 'b'] })],
    }
    expect((await api.tryDispatch(request)).body.code).toBe('cannot_sign')
    const [key, signers] = ['key', 'signers'].map((name) => join(fleet.folder, name))
    await execa('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key])
    await writeFile(signers, `bot@example.com ${await readFile(`${key}.pub`)}`)

    const { by } = await api.run(request)
    await signed.merge((await linkOf(by.a)).number, 'squash')
    await until(async () => (await signed.tip(by.both.result.branch)) !== by.both.result.commit)
    const log = await signed.git(
      '-c',
      `gpg.ssh.allowedSignersFile=${signers}`,
      'log',
      '--format=%G?',
      `origin/main..origin/${by.both.result.branch}`,
    )
    expect(log.split('\n')).toEqual(Array(6).fill('G'))
  })
})

it('on OpenAgents, a push is seen though the API does not show it, and work lands through stacks', async () => {
  const repository = await openagents.makeRepository()
  const { dispatch, by } = await api.run({
    repository: repository.url,
    tasks: [task('a', 'touch a'), task('b', 'touch b', { dependsOn: ['a'] })],
  })
  await repository.push(by.a.result.branch, { 'by-hand': 'mine\n' })
  await until(async () => (await repository.files(by.b.result.branch)).includes('by-hand'))
  await repository.push('main', { meanwhile: 'yes\n' })
  await api.post(`/chat/dispatches/${dispatch.id}/land`)
  await api.childrenWhen(dispatch.id, (children) =>
    children.every(({ landing }) => landing?.state === 'landed'),
  )
  expect(await repository.files('main')).toEqual(['README.md', 'a', 'b', 'by-hand', 'meanwhile'])
})
