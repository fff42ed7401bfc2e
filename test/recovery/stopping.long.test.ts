import { renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, afterEach, describe, expect, it } from 'vitest'
import { removeFolder } from '../../host/sandbox/folders.ts'
import { sh } from '../support/api.ts'
import { askModel } from '../support/ask-model.ts'
import { processesWith } from '../support/processes.ts'
import { hasSandbox, startFleet } from '../support/project.ts'
import { bash, turns } from '../support/provider.ts'
import { FIVE_STEPS, sixTurns } from '../support/six-turns.ts'
import { gate, until } from '../support/until.ts'

const shell = { harness: 'command', command: ['sh'] }
const profiles = [
  { name: 'impatient', ...shell, silenceSeconds: 1 },
  { name: 'hurried', ...shell, deadlineSeconds: 3 },
  { name: 'short-commands', ...shell, commandSeconds: 1 },
]
const fleet = await startFleet({
  config: { profiles, recovery: { checkpointSeconds: 0.5, maxHostLosses: 1 } },
})
const { api, provider, repo } = fleet
afterAll(fleet.close)
afterEach(async () => {
  expect(provider.faults).toEqual([])
  expect(await api.leases()).toEqual([])
  await until(async () => (await fleet.leftovers()).length === 0)
})

const FOREVER = `sleep 9${process.pid}`
const statesOf = (children) => children.map(({ state }) => state)
const printed = (id, index, text) =>
  until(async () => (await api.terminal((await api.children(id))[index].id)).includes(text))

describe('cancelling', () => {
  it('ends children in every state, keeps their work, and a resume finishes them', async () => {
    const model = sixTurns(provider)
    const tasks = [
      sh('done', 'touch done'),
      { id: 'thinking', prompt: 'Think', dependsOn: ['done'] },
      sh('running', `[ -f half ] || { touch half; echo waiting; ${FOREVER}; }; touch whole`),
      sh('provisioning', 'touch file', { setup: [`echo waiting; ${FOREVER}`] }),
      sh('queued', 'touch file', { dependsOn: ['running'] }),
    ]
    const { id } = await api.dispatch({ tasks })
    await Promise.all([
      until(() => model.turnsOf(provider.requests[0]?.prompt).includes(3)),
      printed(id, 2, 'waiting'),
      printed(id, 3, 'waiting'),
    ])
    expect(statesOf(await api.children(id))).toEqual([
      'completed',
      'running',
      'running',
      'provisioning',
      'queued',
    ])

    const { code, stdout } = await fleet.cli('cancel', id)
    expect([code, stdout]).toEqual([0, `Dispatch ${id} is cancelled.\n`])
    expect(statesOf(await api.children(id))).toEqual(['completed', ...Array(4).fill('cancelled')])
    expect([...(await api.leases()), ...processesWith(FOREVER)]).toEqual([])
    await until(() => provider.requests.at(-1)?.wasAborted)

    model.release()
    const resumed = await api.post(`/chat/dispatches/${id}/resume`, {}, `resume ${id}`)
    expect((await api.post(`/chat/dispatches/${id}/resume`, {}, `resume ${id}`)).id).toBe(resumed.id)
    await expect(api.post(`/chat/dispatches/${id}/resume`)).rejects.toThrow('already_resumed')
    await api.post(`/chat/children/${(await api.children(resumed.id))[2].id}/cancel`)
    const { dispatch, by } = await api.finished(resumed.id)
    expect(dispatch).toMatchObject({
      state: 'cancelled',
      resumes: id,
      counts: { completed: 3, cancelled: 1 },
    })
    expect(repo.files(by.queued)).toEqual(expect.arrayContaining(['half', 'whole', 'file']))
    expect([repo.read(by.thinking, 'steps'), repo.read(by.thinking, 'done')]).toEqual([FIVE_STEPS, ''])
    expect(model.turnsOf(provider.requests[0].prompt)).toEqual([1, 2, 3, 3, 4, 5, 6])
  })

  it("stops OpenCode's tool, and the resumed conversation knows that it was cut short", async () => {
    provider.script = turns(bash(`echo started | tee file; ${FOREVER}`))
    const { id } = await api.dispatch({ tasks: [{ prompt: 'Wait' }] })
    await printed(id, 0, 'started')
    await api.post(`/chat/dispatches/${id}/cancel`)
    await api.finished(id)
    expect(processesWith(FOREVER)).toEqual([])

    const { code, stdout } = await fleet.cli('resume', id, '--json')
    expect([code, repo.read(JSON.parse(stdout).children[0], 'file')]).toEqual([0, 'started'])
    expect(provider.requests.at(-1).results).toEqual([expect.stringMatching(/abort|interrupt/i)])
  })

  it('with drain lets running children finish and starts no more', async () => {
    const release = gate()
    provider.script = () => release.opened
    const tasks = ['a', 'b', 'c'].map((name) => sh(name, `${askModel(name)} > file`))
    const { id } = await api.dispatch({ tasks, concurrency: 2 })
    await api.childrenWhen(id, (all) => statesOf(all).join() === 'running,running,queued')
    expect(await api.post(`/chat/dispatches/${id}/cancel`, { mode: 'drain' })).toMatchObject({
      state: 'running',
      counts: { running: 2, cancelled: 1 },
    })
    await expect(api.post(`/chat/dispatches/${id}/resume`)).rejects.toThrow('dispatch_not_final')
    release.open({ text: 'Yes' })
    const { dispatch } = await api.finished(id)
    expect(dispatch).toMatchObject({ state: 'cancelled', counts: { completed: 2, cancelled: 1 } })
    expect(repo.branches(id.slice(0, 8))).toHaveLength(2)
  })
})

describe('a stall', () => {
  it('stops and checkpoints a harness that is silent or past its deadline, and a command past its timeout', async () => {
    const { by } = await api.run({
      tasks: [
        sh('silent', `echo kept > file; ${FOREVER}`, { profile: 'impatient' }),
        sh('late', 'echo kept > file; while echo busy; do sleep 0.2; done', { profile: 'hurried' }),
        sh('slow', 'echo kept > file', { profile: 'short-commands', validate: [FOREVER] }),
      ],
    })
    expect(Object.values(by).map(({ error }) => error.code)).toEqual([
      'harness_silent',
      'deadline_exceeded',
      'validation_failed',
    ])
    expect(by.slow.error.message).toContain('timed out')
    for (const { id } of Object.values(by)) {
      expect(await api.get(`/chat/children/${id}/diff`)).toContain('+kept')
    }
  })
})

describe('a workspace', () => {
  const workspaceOf = (child) => join(fleet.dataDir, 'hosts/local/work', child.id)

  it.skipIf(!hasSandbox)(
    'that is deleted while in use is made again, a bounded number of times',
    async () => {
      const script =
        'echo $OXFLEET_GENERATION >> leases; while echo "at $OXFLEET_GENERATION" && [ -f leases ]; do sleep 0.2; done'
      const { id } = await api.dispatch({ tasks: [sh('ghost', script)] })
      let seen = null
      for (const generation of [1, 2]) {
        await printed(id, 0, `at ${generation}`)
        const [child] = await api.childrenWhen(
          id,
          ([{ checkpoint }]) => checkpoint && checkpoint.digest !== seen,
        )
        seen = child.checkpoint.digest
        // Moved first, so that the host never sees it half deleted.
        renameSync(workspaceOf(child), join(fleet.folder, 'deleted'))
        await removeFolder(join(fleet.folder, 'deleted'))
      }
      const { child } = await api.finished(id)
      expect(child).toMatchObject({
        attempt: 1,
        generation: 2,
        error: { code: 'host_lost', message: expect.stringContaining('deleted') },
      })
      expect(await api.get(`/chat/children/${child.id}/diff`)).toContain('+1\n+2')
    },
  )

  it('is kept when its work is over the size limit, and a cancel does not hide that', async () => {
    const { id } = await api.dispatch({
      tasks: [sh('huge', `head -c 106000000 /dev/urandom > huge; echo written; ${FOREVER}`)],
    })
    await printed(id, 0, 'written')
    await api.post(`/chat/dispatches/${id}/cancel`)
    const { child } = await api.finished(id)
    expect(child.state).toBe('cancelled')
    const [, kept] = /over the limit of 100 MiB.*kept in (.+) on /s.exec(child.error.message)
    rmSync(join(kept, 'huge'))
  })

  it('that floods its output has it cut, with a mark', async () => {
    const { child } = await api.run({ tasks: [sh('flood', 'yes | head -c 60000000; touch file')] })
    const events = await api.events(`/chat/children/${child.id}/events`)
    expect(child.state).toBe('completed')
    expect(JSON.stringify(events).length).toBeLessThan(21_000_000)
    expect(events.find(({ type }) => type === 'host.notice').data.text).toMatch(
      /characters of output were left out/,
    )
  })
})
