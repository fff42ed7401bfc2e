import { afterAll, describe, expect, it } from 'vitest'
import { sh } from '../support/api.ts'
import { steadyPort } from '../support/cluster.ts'
import { makeProject } from '../support/project.ts'
import { bash, turns, write } from '../support/provider.ts'
import { never, until } from '../support/until.ts'

const files = {
  '.gitignore': 'dist\ninstalled\n',
  'dir/a': 'a',
  'other/b': 'b',
  file: 'file',
  manifest: 'a\n',
  gone: 'gone',
}
const fleet = await makeProject({
  files,
  config: { budgets: { chatConcurrency: 15 }, profiles: [{ name: 'once' }] },
})
const { api, provider, repo } = await fleet.up({}, await steadyPort())
afterAll(fleet.close)

const PAUSE = 'echo pausing; sleep 600'

async function cancelAndResume(id) {
  await api.post(`/chat/dispatches/${id}/cancel`)
  await api.finished(id)
  return (await api.post(`/chat/dispatches/${id}/resume`)).id
}

async function interrupt(tasks) {
  const { id } = await api.dispatch({ tasks })
  for (const child of await api.children(id)) {
    await until(async () => (await api.terminal(child.id)).includes('pausing\n'))
  }
  return api.finished(await cancelAndResume(id))
}

describe('a restored workspace', () => {
  const nested = (path) =>
    `mkdir -p '${path}'; (cd '${path}'; git init -q; echo code > code; git add .; git commit -qm Inner)`
  const cases = {
    'folder to file': ['rm -r dir; echo now > dir'],
    'folder to link': ['mv other moved; ln -s moved other'],
    'file to folder': ['rm file gone; mkdir file; echo in > file/in'],
    'modes and bytes': ["printf '\\0\\377' > 'bïn ary'; chmod +x file"],
    'forced file': ['mkdir dist; echo out > dist/out; echo no > dist/no; git add -f dist/out'],
    commits: ['echo 1 > one; git add one; git commit -qm One; echo 2 >> one'],
    stashes: ['echo 1 > file; git stash -q; echo 2 > new; git stash -qu', 'git stash pop; git stash pop'],
    'nested repositories': [`${nested('lïb')}; ${nested('lïb/deeper')}; git init -q empty`],
    'committed nested repository': [`${nested('lib')}; git add lib; git commit -qm Vendor`],
    'ignored later': ['echo x > junk', 'echo junk >> .gitignore'],
  }

  it('ends in the same files as one that was never interrupted', async () => {
    const tasks = (pause) =>
      Object.entries(cases).map(([name, [first, then = 'true']]) =>
        sh(name, `if [ ! -f begun ]; then ${first}; touch begun; ${pause}; fi; ${then}`),
      )
    const [straight, resumed] = [await api.run({ tasks: tasks('true') }), await interrupt(tasks(PAUSE))]
    const listings = ({ children }) =>
      children.map(({ taskId, result, error }) => [taskId, error ?? repo.git('ls-tree', '-r', result.commit)])
    expect(listings(resumed)).toEqual(listings(straight))
    expect(resumed.dispatch.state).toBe('completed')
    expect(repo.read(resumed.by['nested repositories'], 'lïb/deeper/code')).toBe('code')
    expect(repo.read(resumed.by['committed nested repository'], 'lib/code')).toBe('code')
    expect(repo.files(resumed.by['forced file']).filter((name) => name.startsWith('dist'))).toEqual([
      'dist/out',
    ])
    expect([repo.read(resumed.by.stashes, 'file'), repo.read(resumed.by.stashes, 'new')]).toEqual(['1', '2'])
  })

  it("is set up for the harness's own manifest, and keeps its files over what setup writes", async () => {
    const setup = ['cp manifest installed; echo default > settings; echo made > artifact']
    const work = `grep b manifest || { echo b >> manifest; echo mine > settings; ${PAUSE}; }; grep b installed`
    const { child } = await interrupt([sh('adds', work, { setup, validate: ['grep b installed'] })])
    expect([child.state, repo.read(child, 'settings')]).toEqual(['completed', 'mine'])
    expect(repo.git('diff', '--name-only', 'main', child.result.branch)).toBe('manifest\nsettings')
  })
})

describe('a restored conversation', () => {
  it('is still told why it failed when it was stopped before it could be', async () => {
    const script = turns(write('first', 'x'), { text: 'Done.' }, write('second', 'x'))
    provider.script = script
    const { dispatch } = await api.run({
      tasks: [{ prompt: 'Two files', profile: 'once' }],
      validate: ['test -f second'],
    })
    // A warm OpenCode would be told at once.
    await fleet.server.stop()
    await fleet.up({}, new URL(api.url).port)
    provider.script = never
    const { id } = await api.post(`/chat/dispatches/${dispatch.id}/resume`)
    await api.childrenWhen(
      id,
      ([{ state }]) => state !== 'queued' && state !== 'admitted' && state !== 'provisioning',
    )
    await api.post(`/chat/dispatches/${id}/cancel`)
    await api.finished(id)
    provider.script = script
    const { child } = await api.finished((await api.post(`/chat/dispatches/${id}/resume`)).id)
    expect(child.state).toBe('completed')
    expect(provider.requests.at(-1).users).toHaveLength(2)
  })

  it('has a step that ended too soon after the last checkpoint, once the model has thought for long enough', async () => {
    provider.script = turns(bash('echo 1 > one'), bash('echo 2 > two'), never)
    const { id } = await api.dispatch({ tasks: [{ prompt: 'Hurry' }] })
    const [child] = await api.children(id)
    await until(async () => (await api.get(`/chat/children/${child.id}/diff`)).includes('+2'))
    expect((await api.post(`/chat/dispatches/${id}/cancel`)).counts.running).toBe(1)
  })
})
