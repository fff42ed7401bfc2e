// Each works `count` tasks of the workload in a fresh project, checks every result, and gives what that took.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { execa } from 'execa'
import { findOpenCode } from '../../host/harnesses/opencode/server-pool.ts'
import { plainOpenCode } from '../../test/support/plain-opencode.ts'
import { makeProject } from '../../test/support/project.ts'
import { peerPath } from '../isolate.ts'
import { measure } from '../usage.ts'
import { untilFinal, wideOpen } from '../wide-open.ts'
import { promptsFor, SHORT } from './workload.ts'

const contender =
  (clone, run, rounds = 1) =>
  async (count, { turns, scriptIn, configure, watch } = SHORT) => {
    const project = await makeProject()
    await project.configure({ ...wideOpen(count), ...configure?.(project.provider) })
    const script = scriptIn(clone)
    let requests = 0
    project.provider.script = (request) => {
      requests += 1
      // Long conversations would fill this process.
      project.provider.requests.length = 0
      return script(request)
    }
    try {
      const usage = await run(project, promptsFor(count), watch)
      assert.equal(requests, rounds * count * turns)
      return usage
    } finally {
      await project.close()
    }
  }

async function dispatchAll({ api, server, repo }, prompts) {
  let id
  const usage = await measure(server.pid, async () => {
    id = (await api.dispatch({ tasks: prompts.map((prompt) => ({ prompt })) })).id
    await untilFinal(api, id)
  })
  const children = await api.children(id)
  assert.deepEqual(
    children.map((child) => repo.read(child, 'result')),
    prompts,
  )
  const lastStart = children
    .map(({ startedAt }) => startedAt)
    .sort()
    .at(-1)
  return { ...usage, atOnce: children.filter(({ finishedAt }) => finishedAt > lastStart).length }
}

/** The server is up before the clock starts, but OpenCode starts cold. */
export const oxfleet = contender('.', async (project, prompts, watch) => {
  await project.up()
  const report = await watch?.(project)
  return { ...(await dispatchAll(project, prompts)), ...(await report?.()) }
})

/** The same, and then a second dispatch, which finds OpenCode warm. */
export const oxfleetTwice = contender(
  '.',
  async (project, prompts) => {
    await project.up()
    return { cold: await dispatchAll(project, prompts), warm: await dispatchAll(project, prompts) }
  },
  2,
)

/** One `opencode serve` with no sandbox, gateway, checkpoint or push. Its clones are made before the clock starts. */
export const bareServer = contender('repo', async ({ folder, repo, provider }, prompts) => {
  const folders = prompts.map((_, n) => join(folder, `bare-${n}`))
  for (const path of folders) repo.git('clone', '--quiet', '.', join(path, 'repo'))
  const env = await plainOpenCode(provider, join(folder, 'state'))
  const options = { cwd: '/', env, extendEnv: false, reject: false, killSignal: 'SIGKILL' }
  const server = execa(findOpenCode(), ['serve', '--hostname', '127.0.0.1', '--port', '0'], options)
  const usage = await measure(server.pid, async () => {
    const lines = createInterface(server.stdout)
    let url
    while (!url) url = /http:\S+/.exec(await once(lines, 'line'))?.[0]
    const post = async (path, directory, body) => {
      const init = {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(body),
      }
      return (await fetch(`${url}${path}?${new URLSearchParams({ directory })}`, init)).json()
    }
    await Promise.all(
      prompts.map(async (text, n) => {
        const { id } = await post('/session', folders[n], { title: 'Bench' })
        await post(`/session/${id}/message`, folders[n], { parts: [{ type: 'text', text }] })
      }),
    )
  }).finally(() => server.kill())
  await server
  assert.deepEqual(
    folders.map((path) => repo.git('-C', join(path, 'repo'), 'show', 'HEAD:result')),
    prompts,
  )
  return usage
})

/** With no sandbox and no capture of conversations, which is its quickest. */
export const sandcastle = contender('.', async ({ folder, repo, provider }, prompts) => {
  const tasks = await Promise.all(
    prompts.map(async (prompt, n) => ({
      prompt,
      env: await plainOpenCode(provider, join(folder, `state-${n}`)),
    })),
  )
  await writeFile(join(folder, 'tasks.json'), JSON.stringify(tasks))
  const options = { cwd: repo.path, env: tasks[0].env, extendEnv: false, stdin: 'ignore', timeout: 600_000 }
  const driver = execa(process.execPath, [peerPath('sandcastle.mjs'), join(folder, 'tasks.json')], options)
  const usage = await measure(driver.pid, () => driver)
  assert.deepEqual(
    prompts.map((_, n) => repo.git('show', `task/${n}:result`)),
    prompts,
  )
  return usage
})
