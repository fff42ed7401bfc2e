import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { packagePath } from '../../shared/runtime/package-root.ts'
import { findStored } from '../support/database.ts'
import { onForge } from '../support/forges/fleet.ts'
import { giteaPath, startGitea } from '../support/forges/gitea.ts'
import { startRegistry, workspaceFiles } from '../support/monorepo.ts'
import { makeProject } from '../support/project.ts'
import { bash, turns } from '../support/provider.ts'
import { until } from '../support/until.ts'

const NPM_TOKEN = 'npm_private0123456789'
const PNPM = packagePath('node_modules/pnpm')
const pnpm = `node '${PNPM}/bin/pnpm.cjs'`

describe.skipIf(!giteaPath)('with OpenCode on Gitea', () => {
  let gitea, registry, project, mono
  beforeAll(async () => {
    ;[gitea, registry] = await Promise.all([startGitea(), startRegistry(NPM_TOKEN)])
    const lib = await gitea.makeRepository({ files: { 'lib.txt': 'from the submodule\n' } })
    mono = await gitea.makeRepository({ files: workspaceFiles(registry) })
    const pointer = await mono.uploadLfs(Buffer.from('from LFS\n'))
    await mono.push('main', {
      '.gitattributes': '*.bin filter=lfs -text\n',
      'data.bin': pointer,
      '.gitmodules': `[submodule "lib"]\n\tpath = lib\n\turl = ../${lib.url.split('/').at(-1)}\n`,
    })
    await mono.git('update-index', '--add', '--cacheinfo', `160000,${await lib.tip('main')},lib`)
    await mono.git('commit', '-qm', 'Add a submodule')
    await mono.git('push', '-q', 'origin', 'HEAD:main')
    const entry = {
      url: mono.url,
      setup: [
        `echo "${registry.url.slice(5)}/:_authToken=$NPM_TOKEN" > ~/.npmrc; ${pnpm} install --frozen-lockfile`,
      ],
      validate: [`${pnpm} -r test`],
      secrets: { setup: ['NPM_TOKEN'] },
      network: { allow: [new URL(registry.url).host] },
      pullRequests: { title: 'fix({task}): {title}' },
    }
    const { config, env } = onForge(gitea, { sandboxPaths: [PNPM], repositories: [entry] })
    project = await (await makeProject({ config, env: { ...env, NPM_TOKEN } })).up()
  })
  afterAll(async () => {
    await project?.close()
    await Promise.all([gitea?.stop(), registry?.stop()])
  })

  it('takes a pnpm workspace with a submodule, an LFS file and a private registry from issue to pull request', async () => {
    const { api, provider } = project
    const number = await mono.addIssue({ title: 'Gather' })
    provider.script = turns(
      bash(
        'cat lib/lib.txt data.bin > gathered; packages/app/node_modules/.bin/greet >> gathered; env; head ~/.npmrc; grep -rs npm_priv ~ . /tmp',
      ),
    )
    const { child } = await api.run({ repository: mono.url, backlog: {} })
    expect(child).toMatchObject({
      state: 'completed',
      result: { validation: [{ output: expect.stringContaining('private greeting') }] },
    })
    const [pull] = await mono.pulls()
    expect(await mono.diff('main', pull.branch)).toEqual(['A\tgathered'])
    expect([pull.title, await mono.read(pull.branch, 'gathered')]).toEqual([
      `fix(issue-${number}): Gather`,
      'from the submodule\nfrom LFS\nprivate greeting',
    ])
    expect(registry.statuses).toEqual([200])
    const seen = JSON.stringify([provider.requests, pull, await mono.comments(number)])
    expect([
      seen.includes('_authToken=xxx'),
      seen.includes(NPM_TOKEN),
      await findStored(project, [NPM_TOKEN]),
    ]).toEqual([true, false, []])
  })

  it("asks on the issue, outlasts a restart, and goes on with a collaborator's reply", async () => {
    const repository = await gitea.makeRepository()
    const [vague, stale] = [
      await repository.addIssue({ title: 'Vague' }),
      await repository.addIssue({ title: 'Stale' }),
    ]
    project.provider.script = (request) =>
      request.prompt.includes('Stale')
        ? turns({
            calls: [['oxfleet_already_done', { evidence: 'The README says so.', files: ['README.md'] }]],
          })(request)
        : turns(
            bash('echo begun > file'),
            { calls: [['oxfleet_ask', { question: 'Red or blue?' }]] },
            bash('echo blue >> file'),
            { text: 'Done.' },
            bash('echo more >> file'),
          )(request)
    const { id } = await project.api.dispatch({ repository: repository.url, backlog: {}, concurrency: 1 })
    await until(async () => (await project.api.receipt(id)).backlog.blockedBy?.code === 'needs_input')
    await until(async () => (await repository.comments(vague)).at(-1)?.includes('> Red or blue?'))
    await project.server.stop()
    await repository.comment(vague, 'Green!', 'stranger')
    const { api, provider } = await project.up()
    await repository.comment(vague, 'Blue, please.')

    const { dispatch, children } = await api.finished(id)
    expect([dispatch.state, children.map(({ attempt }) => attempt)]).toEqual(['completed', [1, 1]])
    const { users, turn } = provider.requests.at(-1)
    expect([turn, users[1].includes('Blue, please.'), users.join().includes('Green')]).toEqual([
      4,
      true,
      false,
    ])
    expect([(await repository.issue(stale)).labels, (await repository.comments(stale)).at(-1)]).toEqual([
      ['oxfleet', 'oxfleet:already-done'],
      expect.stringContaining('> The README says so.'),
    ])

    await api.finished((await api.post(`/chat/children/${children[0].id}/retry`, { message: 'Add more' })).id)
    const pulls = await repository.pulls()
    expect([pulls.length, await repository.read(pulls[0].branch, 'file')]).toEqual([1, 'begun\nblue\nmore'])
  })
})
