import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { sh } from '../support/api.ts'
import { delegate } from '../support/delegate.ts'
import { script } from '../support/forges/fleet.ts'
import { makeProject } from '../support/project.ts'
import { bash, laneFor, turns, write } from '../support/provider.ts'
import { until } from '../support/until.ts'

const RUNNER = {
  harness: 'command',
  command: ['sh', '-c', 'cat > "$TMPDIR/brief"; sed -n "s/^RUN: //p" "$TMPDIR/brief" | sh -e'],
}

let fleet, api, repo, provider
beforeAll(async () => {
  const large = 'a line\n'.repeat(1600)
  const project = await makeProject({
    files: { 'README.md': 'A repository.\n', one: large, two: large, three: large.repeat(3) },
  })
  const lane = laneFor(project.provider)
  lane.models.stronger = { ...lane.models['test-model'], id: 'provider/other-model' }
  await project.configure({
    lanes: [lane],
    profiles: [
      { name: 'task', retryModel: 'stronger' },
      { name: 'narrow', ...RUNNER, contextTokens: 10_000 },
      { name: 'hasty', harness: 'command', command: ['sh'], deadlineSeconds: 3, maxRetries: 0 },
      { name: 'broken', harness: 'command', command: ['false'], maxRetries: 2, fallbackProfile: 'sh-again' },
      { name: 'sh-again', harness: 'command', command: ['sh'], maxRetries: 2 },
    ],
  })
  fleet = await project.up()
  ;({ api, repo, provider } = fleet)
})
afterAll(async () => {
  const { differences } = await api.get('/fleet/audit')
  await fleet.close()
  expect([...differences, ...provider.faults]).toEqual([])
})

const rulesOf = ({ decisions }) => decisions.map(({ rule }) => rule)
const sub = (script, more) => ({ prompt: `${script}\nexit $?`, ...more })
/** Delegates the first time, and runs `then` once the sub-tasks have ended. */
const parentOf = (mark, tasks, then) =>
  `if [ -f ${mark} ]; then ${then}; else touch ${mark}; ${delegate(tasks)}; fi`

describe('with real OpenCode', () => {
  it('a failed validation is fixed on retry, in the same conversation and on the retry model', async () => {
    provider.script = (request) =>
      request.users.length > 1
        ? turns(0, 0, write('answer', '42'))(request)
        : turns(write('answer', '41'))(request)
    const validate = ['grep -qx 42 answer || { echo expected 42; exit 1; }']
    const { child, dispatch } = await api.run({ tasks: [{ prompt: 'Answer', validate }] })
    expect([child.state, child.profile, repo.read(child, 'answer')]).toEqual(['completed', 'task', '42'])
    expect(child.attempts.map(({ error }) => error?.code)).toEqual(['validation_failed', undefined])
    expect(provider.requests.at(-1).users.at(-1)).toMatch(/was not accepted.*\nexpected 42/s)
    expect(rulesOf(child)).toEqual(['order', 'profile', 'retry'])
    expect(provider.requests.map(({ body }) => body.model.slice(9))).toEqual([
      'test-model',
      'test-model',
      'other-model',
      'other-model',
    ])

    const { total, waves, profiles } = await api.get(`/chat/dispatches/${dispatch.id}/stats`)
    expect(total).toMatchObject({ attempts: 2, retries: 1, successRate: 0.5 })
    expect(total.ranSeconds).toBeCloseTo((child.attempts[0].ranMs + child.attempts[1].ranMs) / 1000)
    expect([waves, profiles]).toEqual([[{ wave: 1, ...total }], [{ profile: 'task', ...total }]])
    expect(await api.get('/metrics')).toContain('oxfleet_profile_retries{profile="task"} 1')
  })

  it('a harness delegates three sub-tasks on one lease at a time, and uses their results', async () => {
    const tasks = [
      { prompt: 'Copy the plan to left' },
      { prompt: 'Copy the plan to right' },
      { prompt: 'Find the secret', action: 'explore' },
    ]
    provider.script = (request) => {
      const [, side] = /^Copy the plan to (\w+)/.exec(request.prompt) ?? []
      if (side) return turns(bash(`cp plan ${side}`))(request)
      if (request.prompt.startsWith('Find')) return { text: 'The secret is plum.' }
      const [, secret] = /The secret is (\w+)/.exec(request.users.at(-1)) ?? []
      return turns(
        write('plan', 'x\n'),
        { calls: [['oxfleet_delegate', { tasks }]] },
        bash(`{ cat left right; echo ${secret}; } > whole`),
      )(request)
    }
    const before = provider.requests.length
    const { dispatch, children, child } = await api.run({
      concurrency: 1,
      tasks: [{ id: 'lead', prompt: 'Lead' }],
    })
    expect([dispatch.state, child.attempt, child.generation]).toEqual(['completed', 1, 2])
    expect(repo.read(child, 'whole')).toBe('x\nx\nplum')
    expect(
      children
        .slice(1)
        .map(({ taskId, profile, parentId, result }) => [taskId, profile, parentId, result.branch]),
    ).toEqual([
      ['lead/1', 'task', child.id, null],
      ['lead/2', 'task', child.id, null],
      ['lead/3', 'explore', child.id, null],
    ])
    expect(provider.requests.length - before).toBe(4 + 2 + 2 + 1)
  })
})

describe('delegation', () => {
  it('lets thirty parents with write scopes all finish under the default budgets', async () => {
    const tasks = Array.from({ length: 30 }, (_, n) =>
      sh(
        `parent-${n}`,
        `mkdir -p p${n}; ${parentOf(`p${n}/asked`, [sub(`touch p${n}/sub`)], `mv p${n}/sub p${n}/done`)}`,
        { writeScopes: [`p${n}/**`] },
      ),
    )
    const { dispatch, by } = await api.run({ tasks })
    expect([dispatch.state, dispatch.counts.completed]).toEqual(['completed', 60])
    expect(repo.files(by['parent-29']).filter((file) => file.startsWith('p'))).toEqual([
      'p29/asked',
      'p29/done',
    ])
  })

  it('stops at the third level, and leaves a failed sub-task to its parent', async () => {
    const third = sub(`${delegate([sub('true')])} > refusal`)
    const second = sub(parentOf('second', [third, sub('touch lost; exit 7', { id: 'bad' })], 'true'))
    const { dispatch, child, by } = await api.run({ tasks: [sh('top', parentOf('first', [second], 'true'))] })
    expect([dispatch.state, Object.keys(by)]).toEqual(['completed', ['top', 'top/1', 'top/1/1', 'top/1/bad']])
    expect(repo.read(child, 'refusal')).toContain('disabled')
    expect([by['top/1/bad'].state, repo.files(child).includes('lost')]).toEqual(['failed', false])
  })

  it("covers sub-tasks with their parent's deadline and cancellation, and resumes them with it", async () => {
    const late = await api.run({
      tasks: [
        sh('p', parentOf('asked', [sub('sleep 600', { profile: 'sh' })], 'sleep 600'), { profile: 'hasty' }),
      ],
    })
    expect(late.children.map(({ error }) => error.code)).toEqual(['deadline_exceeded', 'deadline_exceeded'])

    const slow = sub('[ -f half ] && touch whole || { touch half; echo waiting; sleep 600; }')
    const { id } = await api.dispatch({
      tasks: [sh('p', parentOf('asked', [sub('touch quick'), slow], 'true'))],
    })
    const [parent, , waiting] = await api.childrenWhen(id, (children) => children[1]?.state === 'completed')
    await until(async () => (await api.terminal(waiting.id)).includes('waiting'))
    expect((await api.leases()).map(({ taskId }) => taskId)).toEqual(['p/2'])
    await api.post(`/chat/children/${parent.id}/cancel`)
    expect((await api.finished(id)).by['p/2'].error.code).toBe('parent_cancelled')

    const { children, child } = await api.finished((await api.post(`/chat/dispatches/${id}/resume`)).id)
    expect(children.map(({ taskId }) => taskId)).toEqual(['p', 'p/2'])
    expect(repo.files(child)).toEqual(expect.arrayContaining(['asked', 'quick', 'half', 'whole']))
  })
})

describe('a task over its context budget', () => {
  const prompt = script(
    `for file in $(sed -n 's/^- \\(one\\|two\\)$/\\1/p' "$TMPDIR/brief"); do echo done > $file; done`,
  )

  it('is split by file, merged with no harness, and validated whole before its dependants start', async () => {
    const { by } = await api.run({
      tasks: [
        {
          id: 'wide',
          prompt,
          profile: 'narrow',
          files: ['one', 'two', 'three:1-1600'],
          validate: ['cmp one two'],
        },
        sh('after', 'cat one two > both', { dependsOn: ['wide'] }),
      ],
    })
    expect(
      Object.values(by).map(({ taskId, wave, result }) => [taskId, wave, result.branch !== null]),
    ).toEqual([
      ['wide', 2, true],
      ['after', 3, true],
      ['wide/1', 1, false],
      ['wide/2', 1, false],
      ['wide/3', 1, false],
    ])
    expect([repo.read(by.after, 'both'), by.wide.decisions[0].rule]).toEqual(['done\ndone', 'context'])
  })

  it('is refused with its size when a file fits no part, and fits with a range of lines', async () => {
    const task = (files) => ({ tasks: [{ prompt, profile: 'narrow', files }] })
    expect((await api.tryDispatch(task(['three']))).body).toMatchObject({
      code: 'task_too_large',
      detail: expect.stringMatching(/about 10,4\d\d tokens/),
    })
    expect(
      (await api.post('/chat/dispatches/preview', { repository: repo.path, ...task(['three:1-100']) })).tasks,
    ).toBe(1)
  })
})

describe('fan-in', () => {
  it("moves a task to its fallback profile, and lists it with every attempt's cause when retries are spent", async () => {
    const { child } = await api.run({
      tasks: [sh('doomed', 'echo x >> kept', { profile: 'broken', validate: ['false'] })],
    })
    const causes = [
      ['broken', 'harness_failed'],
      ['sh-again', 'validation_failed'],
      ['sh-again', 'validation_failed'],
    ]
    const [listed] = (await api.get('/fleet/failures')).items
    expect([listed.id, listed.attempts.map(({ profile, error }) => [profile, error.code])]).toEqual([
      child.id,
      causes,
    ])
    expect(rulesOf(child).slice(2)).toEqual(['fallback', 'retry'])
    expect(await api.get(`/chat/children/${child.id}/diff`)).toContain('+x\n+x')
    expect((await fleet.cli('status', '--failed')).stdout).toMatch(
      /^doomed .*\n {2}Attempt 1 as broken, .* harness_failed/,
    )
  })

  it('integrates what completed, with a harness for the conflict, and again with what a resume completes', async () => {
    provider.script = (request) =>
      request.prompt.includes('- same')
        ? turns(write('same', 'ab\n'))(request)
        : { status: 400, message: 'Not told' }
    const { dispatch, by } = await api.run({
      integrate: true,
      validate: ['test -f README.md'],
      tasks: [
        sh('a', 'echo a > same'),
        sh('b', 'echo b > same; touch b'),
        sh('c', '[ -f c ] || { touch c; exit 1; }'),
      ],
    })
    expect([dispatch.state, by.integrate.state, by.integrate.wave]).toEqual(['failed', 'completed', 2])
    expect([repo.read(by.integrate, 'same'), repo.files(by.integrate).includes('c')]).toEqual(['ab', false])

    const before = provider.requests.length
    const { integrate } = (await api.finished((await api.post(`/chat/dispatches/${dispatch.id}/resume`)).id))
      .by
    expect(repo.files(integrate)).toEqual(['README.md', 'b', 'c', 'one', 'same', 'three', 'two'])
    expect([provider.requests.length, integrate.result.summary, integrate.result.validation.length]).toEqual([
      before,
      'Merged 3 tasks.',
      1,
    ])
  })
})
