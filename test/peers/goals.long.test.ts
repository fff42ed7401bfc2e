import { afterAll, describe, expect, it } from 'vitest'
import { sh } from '../support/api.ts'
import { makeProject } from '../support/project.ts'
import { bash, laneFor, turns } from '../support/provider.ts'

const project = await makeProject({
  files: { 'README.md': 'A repository.\n', 'src/a.ts': 'a\n', 'docs/b.md': 'b\n' },
})
const lane = laneFor(project.provider)
lane.models.stronger = { ...lane.models['test-model'], id: 'provider/other-model' }
await project.configure({
  lanes: [lane],
  pools: [{ name: 'local', kind: 'local', slots: 4, capabilities: ['gpu'] }],
})
const { api, repo, provider, cli } = await project.up()
afterAll(async () => {
  const { differences } = await api.get('/fleet/audit')
  await project.close()
  expect([...differences, ...provider.faults]).toEqual([])
})

const newGoal = () => api.post('/goals', { repository: repo.path, objective: 'Make it fast' })
async function setPolicy({ id }, change) {
  const { previewId } = await api.post(`/goals/${id}/policy/preview`, change)
  return api.post(`/goals/${id}/policy`, { previewId, change })
}
const waitsFor = (id, ...reasons) =>
  api.childrenWhen(id, (children) =>
    children.every(({ state, blockedBy }, n) =>
      [state, blockedBy?.code, blockedBy?.resource].includes(reasons[n]),
    ),
  )

describe('write scopes', () => {
  it('let a harness that writes outside them publish nothing, renames and deletions included', async () => {
    const scoped = (id, script) => sh(id, `touch src/${id}; ${script}`, { writeScopes: ['src/**'] })
    const { dispatch, children } = await api.run({
      tasks: [
        scoped('adds', 'touch .env'),
        scoped('deletes', 'rm README.md'),
        scoped('takes', 'mv docs/b.md src'),
        scoped('gives', 'mv src/a.ts docs'),
      ],
    })
    expect(children.map(({ error }) => [error.code, error.message.split('\n').slice(1).join()])).toEqual(
      ['.env', 'README.md', 'docs/b.md', 'docs/a.ts'].map((path) => ['out_of_scope', `- ${path}`]),
    )
    expect(children.map(({ evidence, publication }) => [evidence.status, publication])).toEqual(
      Array(4).fill(['drifted', null]),
    )
    expect(repo.branches(dispatch.id.slice(0, 8))).toEqual([])
    const events = await api.events(`/chat/dispatches/${dispatch.id}/events`)
    const leases = events.flatMap(({ type, data }) => (type === 'lease.changed' ? data.state : []))
    expect(leases).toEqual(Array(4).fill(['reserved', 'granted', 'released']).flat())
  })

  it('send the violation back to OpenCode, and keep it out of the history that is published', async () => {
    provider.script = turns(
      bash('touch src/new.ts secret; git add -A; git commit -m Both'),
      { text: 'Done.' },
      bash('rm secret'),
    )
    const { child } = await api.run({ tasks: [{ prompt: 'Add a file', writeScopes: ['src'] }] })
    expect(provider.requests.at(-1).users.at(-1)).toMatch(/outside its write scopes.*- secret/s)
    expect(child.attempts.map(({ evidence }) => evidence.status)).toEqual(['drifted', 'aligned'])
    expect(repo.git('log', '--format=', '--name-only', `main..${child.result.branch}`)).toBe('src/new.ts')
    const { packet, packetDigest } = await api.get(`/chat/children/${child.id}/packet`)
    expect(packet).toMatchObject({ context: 'resume', decision: 'continue', scope: { write: ['src'] } })
    expect(child.evidence.binding).toEqual({
      packetDigest,
      workspace: packet.evidenceBoundary.workspace,
      effects: ['write_repository'],
    })
  })
})

describe("a goal's policy", () => {
  it('is previewed, applied and read back, and a stale preview is refused', async () => {
    const { id } = JSON.parse(
      (await cli('goal', '--repo', 'repo', '--objective', 'Be quick', '--json')).stdout,
    )
    const flags = ['goal', id, '--set', 'maxChildren=6', '--set', 'allowedWriteScopes=src/{a,b},docs']
    const { stdout } = await cli(...flags)
    expect(stdout).toMatch(/maxChildren: not set -> 6\n.*The hosts have 4 slots/s)
    const change = { maxChildren: 6, allowedWriteScopes: ['src/{a,b}', 'docs'] }
    const stale = { previewId: /--apply (\S+)/.exec(stdout)[1], change }
    await setPolicy({ id }, { spawning: false })
    expect((await api.request('POST', `/goals/${id}/policy`, stale)).body.code).toBe('preview_stale')
    const { policy } = JSON.parse((await cli(...flags, '--apply', '--json')).stdout)
    expect(policy).toMatchObject({ ...change, spawning: false })

    expect((await setPolicy({ id }, { childModel: 'stronger' })).policy.spawning).toBe(false)
    expect(
      (await api.request('POST', `/goals/${id}/policy/preview`, { childModel: 'unserved' })).body.code,
    ).toBe('no_lane')
  })

  it('holds children back with typed reasons until it changes, and gives them its model', async () => {
    const goal = await newGoal()
    const preference = { childModel: 'stronger', reasoningEffort: 'high' }
    await setPolicy(goal, { ...preference, spawning: false, requireScopes: true })
    provider.script = turns(bash('touch src/fast.ts'))
    const tasks = [{ prompt: 'Go', writeScopes: ['src'], capabilities: ['gpu'] }, sh('bare', 'touch bare')]
    const { id } = await api.dispatch({ goalId: goal.id, tasks })
    await waitsFor(id, 'paused', 'write_scope_missing')
    await setPolicy(goal, { spawning: true, requireScopes: false })
    const { dispatch, child } = await api.finished(id)
    expect(dispatch.state).toBe('completed')
    expect(child.models).toEqual([{ requested: 'stronger', served: 'provider/other-model-0613' }])
    expect(provider.requests.at(-1)).toMatchObject({
      body: { reasoning_effort: 'high' },
      prompt: expect.stringContaining('Make it fast'),
    })
  })
})

describe("the operator's word", () => {
  it('is needed each time that a production action starts, and a drain spares work that waits for it', async () => {
    const { id } = await api.dispatch({
      tasks: [sh('ship', 'echo shipped', { action: 'production' })],
      acceptance: 'manual',
    })
    const [child] = await waitsFor(id, 'needs_approval')
    const following = await cli('resume', id)
    expect([following.code, following.stdout]).toEqual([
      3,
      expect.stringContaining(`oxfleet approve ${child.id}`),
    ])
    expect((await api.children(id))[0].attempt).toBe(0)
    await cli('approve', child.id)
    await waitsFor(id, 'acceptance')
    await api.post(`/chat/children/${child.id}/reject`, { reason: 'Again' })
    await waitsFor(id, 'production')
    await api.post(`/chat/children/${child.id}/approve`)
    await waitsFor(id, 'acceptance')
    await api.post(`/chat/dispatches/${id}/cancel`, { mode: 'drain' })
    await cli('accept', child.id, '--attempt', '2')
    expect((await api.finished(id)).child).toMatchObject({
      state: 'completed',
      approvedAt: expect.any(String),
      result: { branch: null, summary: 'shipped' },
    })
  })

  it('under manual acceptance completes a review, which starts afresh, and counts its usage once', async () => {
    provider.script = ({ prompt }) => ({ text: prompt.includes('Look closer') ? 'A bug.' : 'All fine.' })
    const { id } = await api.dispatch({
      acceptance: 'manual',
      tasks: [{ prompt: 'Review it', action: 'review' }],
    })
    const [first] = await waitsFor(id, 'acceptance')
    const path = `/chat/children/${first.id}`
    expect([first.evidence.status, first.usage.productive.inputTokens]).toEqual(['aligned', 0])
    await api.post(`${path}/reject`, { reason: 'Look closer' })
    await waitsFor(id, 'acceptance')
    expect(provider.requests.at(-1)).toMatchObject({
      turn: 1,
      users: [expect.stringContaining('Look closer')],
    })
    expect((await api.request('POST', `${path}/accept`, { attempt: 1 })).body.code).toBe('stale_attempt')
    await Promise.all([api.post(`${path}/accept`), api.post(`${path}/accept`)])
    const { child } = await api.finished(id)
    expect(child).toMatchObject({
      state: 'completed',
      result: { summary: 'A bug.' },
      evidence: { decidedBy: 'operator' },
    })
    expect([child.usage.raw.inputTokens, child.usage.productive.inputTokens]).toEqual([200, 100])
  })
})
