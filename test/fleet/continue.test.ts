import { chmodSync, mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterAll, describe, expect, it } from 'vitest'
import { sh } from '../support/api.ts'
import { askModel } from '../support/ask-model.ts'
import { RUNNER, script } from '../support/forges/fleet.ts'
import { startFleet } from '../support/project.ts'
import { gate, until } from '../support/until.ts'

const fleet = await startFleet({ config: { profiles: [RUNNER] } })
const { api, cli, repo, provider } = fleet
afterAll(async () => {
  const { differences } = await api.get('/fleet/audit')
  await fleet.close()
  expect(differences).toEqual([])
})

const task = (id, line, more) => ({ id, profile: 'runner', prompt: script(line), ...more })
const childOf = ({ id }) => api.get(`/chat/children/${id}`)
const retry = async ({ id }, line) =>
  api.finished((await api.post(`/chat/children/${id}/retry`, { message: script(line) })).id)
const resume = async ({ id }) => api.finished((await api.post(`/chat/dispatches/${id}/resume`)).id)
const tryResume = async ({ id }) =>
  (await api.request('POST', `/chat/dispatches/${id}/resume`, {}, { 'idempotency-key': id })).body

describe('an integration', () => {
  it('takes in the retries that were made while it waited, and is not repeated by a resume', async () => {
    const slow = gate()
    provider.script = () => slow.opened.then(() => ({ text: 'Go on.' }))
    const { id } = await api.dispatch({
      integrate: true,
      tasks: [
        task('fails', 'touch half', { validate: ['test -f whole'] }),
        task('spoilt', 'touch kept', { validate: ['test ! -f bad'] }),
        sh('slow', `${askModel('wait')}; touch slow`),
      ],
    })
    const [fails, spoilt] = await api.childrenWhen(
      id,
      ([a, b]) => a.state === 'failed' && b.publication?.state === 'published',
    )
    const [mended, worse] = await Promise.all([retry(fails, 'touch whole'), retry(spoilt, 'touch bad')])
    expect([mended.child.state, worse.child.state]).toEqual(['completed', 'failed'])
    slow.open()
    const { dispatch, by } = await api.finished(id)
    expect([repo.files(by.integrate), by.integrate.result.summary]).toEqual([
      ['README.md', 'half', 'kept', 'slow', 'whole'],
      'Merged 3 tasks.',
    ])
    expect(await tryResume(dispatch)).toMatchObject({ code: 'nothing_to_resume' })

    expect([mended.child.continues, by.fails.continuedBy, mended.dispatch.origin]).toEqual([
      fails.id,
      mended.child.id,
      { kind: 'retry', dispatchId: id },
    ])
    expect(dispatch.continuedBy).toContainEqual({ kind: 'retry', dispatchId: mended.dispatch.id })
    const { stdout } = await cli('status', mended.dispatch.id)
    expect(stdout).toContain(`This retries a child of ${id}.`)
    expect(stdout).toContain(
      `0 model requests, $0.00; with the dispatches that share its ceiling, $0.0001 of $10.00`,
    )
  })

  it('goes on only for work that it lacks, and keeps its decisions', async () => {
    const first = await api.run({ integrate: true, tasks: [task('a', 'touch a'), task('b', 'exit 1')] })
    const second = await resume(first.dispatch)
    expect([second.by.integrate.error.code, second.by.integrate.publication]).toEqual([
      'nothing_to_merge',
      null,
    ])
    expect(second.by.integrate.decisions).toEqual(first.by.integrate.decisions)
    expect(second.by.b.decisions.map(({ rule }) => rule)).toEqual(['order', 'profile'])

    await retry(first.by.a, 'touch more')
    const third = await resume(second.dispatch)
    expect(repo.files(third.by.integrate)).toEqual(['README.md', 'a', 'more'])
  })

  it('is not repeated for a task that only has to be published', async () => {
    const hook = join(repo.path, '.git/hooks/update')
    mkdirSync(join(hook, '..'), { recursive: true })
    writeFileSync(hook, '#!/bin/sh\ncase $1 in *-refused) exit 1;; esac\n')
    chmodSync(hook, 0o755)
    const { dispatch, by } = await api.run({ integrate: true, tasks: [task('refused', 'touch refused')] })
    expect([by.refused.publication.state, by.integrate.publication.state]).toEqual(['failed', 'published'])
    rmSync(hook)
    expect(Object.keys((await resume(dispatch)).by)).toEqual(['refused'])
  })
})

it('counts work as productive when it is accepted after a cancel and a resume', async () => {
  provider.script = () => ({ text: 'Here.' })
  const { id } = await api.dispatch({
    tasks: [sh('cut', `test -f asked && exit; ${askModel('Hello')}; touch asked; echo waiting; sleep 600`)],
  })
  const [child] = await api.children(id)
  await until(async () => (await api.terminal(child.id)).includes('waiting'))
  await api.post(`/chat/dispatches/${id}/cancel`)
  const { usage } = (await api.finished(id)).dispatch
  expect(usage.unproductive.cancelledWork.costUsd).toBe(usage.costUsd)

  expect((await resume({ id })).child.state).toBe('completed')
  expect((await api.receipt(id)).usage).toMatchObject({
    requests: 1,
    productive: usage.raw,
    unproductive: { cancelledWork: { costUsd: 0 } },
  })
})

it('says why work that is sent back after a drain is cancelled, and a resume takes up the reason', async () => {
  const { id } = await api.dispatch({ acceptance: 'manual', tasks: [task('work', 'touch first')] })
  const [child] = await api.childrenWhen(id, ([{ phase }]) => phase === 'needs-acceptance')
  expect([child.state, (await cli('status', id)).stdout]).toEqual([
    'queued',
    expect.stringContaining('needs acceptance'),
  ])
  await api.post(`/chat/dispatches/${id}/cancel`, { mode: 'drain' })
  const { stdout } = await cli('reject', child.id, '--reason', `Not yet.\n${script('touch second')}`)
  expect([stdout, (await childOf(child)).error.code]).toEqual([
    expect.stringMatching(/cancelled\. Its dispatch was drained/),
    'drained',
  ])

  const { id: next } = await api.post(`/chat/dispatches/${id}/resume`)
  const [again] = await api.childrenWhen(next, ([{ phase }]) => phase === 'needs-acceptance')
  await api.post(`/chat/children/${again.id}/accept`, {})
  expect(repo.files((await api.finished(next)).child)).toEqual(['README.md', 'first', 'second'])
})
