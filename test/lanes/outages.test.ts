import { afterAll, expect, it } from 'vitest'
import { sh } from '../support/api.ts'
import { askModel } from '../support/ask-model.ts'
import { laneNamed, ledgerOf, startScenes } from '../support/lanes.ts'
import { startFleet } from '../support/project.ts'
import { bash } from '../support/provider.ts'
import { FIVE_STEPS } from '../support/six-turns.ts'
import { never, until } from '../support/until.ts'

const scenes = await startScenes({ dying: [{}, {}], daily: [{}], gone: [{}] })
const { providers } = scenes
const fleet = await startFleet({ config: { ...scenes.config, recovery: { laneWaitSeconds: 4 } } })
const { api, repo } = fleet
afterAll(() => fleet.close().then(scenes.stop))

const countToFive = ({ results }) =>
  results.length === 5 ? { text: 'Done.' } : bash(`echo "step ${results.length + 1}" | tee -a steps`)

it('finishes every child when a lane dies in mid-run, runs no tool twice, and has a pinned task wait', async () => {
  const [dying, spare] = providers.dying
  spare.script = countToFive
  // Each child's third reply has sent its text and its tool call when the lane dies.
  dying.script = (request) => ({
    text: 'On it.',
    ...countToFive(request),
    before: request.results.length === 2 && never,
  })
  const tasks = [{ id: 'one' }, { id: 'two' }, { id: 'pinned', lanes: ['dying-0'] }]
  const { id } = await api.dispatch({
    tasks: tasks.map((task) => ({ ...task, prompt: task.id, profile: 'dying' })),
  })
  await until(() => dying.requests.filter(({ results }) => results.length === 2).length === 3)
  await dying.stop()

  const [, , pinned] = await api.childrenWhen(
    id,
    (all) => all.map(({ state }) => state).join() === 'completed,completed,quota-blocked',
  )
  expect(pinned.blockedBy).toMatchObject({
    code: 'lanes_exhausted',
    scope: 'dying-0',
    retryAt: expect.any(String),
  })
  expect(spare.requests.map(({ prompt }) => prompt)).not.toContain('pinned')

  dying.script = countToFive
  await dying.restart()
  const { children } = await api.finished(id)
  expect(children.map((child) => [child.state, child.attempt, repo.read(child, 'steps')])).toEqual(
    Array(3).fill(['completed', 1, FIVE_STEPS]),
  )
  for (const [n, provider] of providers.dying.entries()) {
    const exact = (await ledgerOf(api, { lane: `dying-${n}` })).filter(
      ({ estimated, costUsd }) => !estimated && costUsd > 0,
    )
    const billed = provider.requests.filter(({ wasAborted }) => !wasAborted).map(({ billed }) => billed)
    expect(
      exact.map((row) => ({ prompt_tokens: row.inputTokens, completion_tokens: row.outputTokens })),
    ).toEqual(billed)
    expect(provider.faults).toEqual([])
  }
  expect((await laneNamed(api, 'dying-0')).state).toBe('ready')
})

it("frees a child's compute until a provider's daily allowance resets, and goes on by itself", async () => {
  let resetAt
  providers.daily[0].script = () => {
    resetAt ??= Date.now() + 8000
    const headers = {
      'X-RateLimit-Limit': '50',
      'X-RateLimit-Remaining': '0',
      'X-RateLimit-Reset': String(resetAt),
    }
    const body = { error: { message: 'Rate limit exceeded: free-models-per-day', metadata: { headers } } }
    return Date.now() < resetAt ? { status: 429, body } : { text: 'Morning' }
  }
  const script = `echo begun >> log; ${askModel('go')} >> log`
  const { id } = await api.dispatch({ tasks: [sh('night', script, { profile: 'daily-sh' })] })
  const [{ blockedBy, checkpoint }] = await api.childrenWhen(id, ([{ state }]) => state === 'quota-blocked')
  expect([blockedBy.code, checkpoint.digest]).toEqual(['lanes_exhausted', expect.any(String)])
  expect(Date.parse(blockedBy.retryAt) - resetAt).toSatisfy((lateMs) => lateMs >= 0 && lateMs < 2000)

  const { child } = await api.finished(id)
  expect(repo.read(child, 'log')).toBe('begun\nbegun\nMorning')
  expect(providers.daily[0].requests).toHaveLength(2)
})

it('tells the user of a run that the model is gone, and which key to change', async () => {
  providers.gone[0].script = () => ({
    status: 404,
    body: { error: { message: 'Retired', availability: { code: 'model_deprecated' } } },
  })
  const { id } = await api.dispatch({ tasks: [sh('ask', `${askModel('go')} > a`, { profile: 'gone-sh' })] })
  const { code, stdout } = await fleet.cli('resume', id)
  expect(code).toBe(3)
  expect(stdout).toMatch(/The model "gone" is gone.*change "model"/)
  await api.post(`/chat/dispatches/${id}/cancel`)
})
