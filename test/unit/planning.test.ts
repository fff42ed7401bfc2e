import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { resolveConfig } from '../../cli/input/resolve-config.ts'
import { addFault } from '../../shared/admission/host-health.ts'
import { findProfile } from '../../shared/config/profiles.ts'
import { delegation } from '../../shared/contracts/delegation.ts'
import { dispatchRequest } from '../../shared/contracts/dispatch-request.ts'
import { advance } from '../../shared/lifecycle/advance.ts'
import { concurrencyAt, mayDelegate, planSubTasks } from '../../shared/planning/delegation.ts'
import { fitPlan } from '../../shared/planning/fit-plan.ts'
import { planDispatch } from '../../shared/planning/plan.ts'
import { checkLanes } from '../../shared/planning/preview.ts'
import { selectProfile } from '../../shared/planning/select-profile.ts'
import { rankTasks } from '../../shared/planning/task-graph.ts'
import { condense } from '../../shared/text/text.ts'

const model = (contextTokens) => ({ inputUsdPerMTok: 0, outputUsdPerMTok: 0, contextTokens })
const configWith = (profiles = []) =>
  resolveConfig(
    {
      model: 'big',
      profiles,
      lanes: [
        { name: 'a', baseUrl: 'http://127.0.0.1:1', models: { big: model(1e6), small: model(30_000) } },
      ],
    },
    {},
  )
const config = configWith()
const planOf = (tasks, more = {}, settings = config) =>
  planDispatch(
    dispatchRequest.parse({
      repository: '/repo',
      tasks: tasks.map((task) => ({ prompt: 'Go', ...task })),
      ...more,
    }),
    settings,
  )

it('ranks a task by its depth and by the longest chain behind it', () => {
  const graph = { a: [], b: ['a'], c: ['a', 'b'], alone: [] }
  expect(
    Object.fromEntries(rankTasks(Object.entries(graph).map(([id, dependsOn]) => ({ id, dependsOn })))),
  ).toEqual({
    a: { wave: 1, chain: 3 },
    b: { wave: 2, chain: 2 },
    c: { wave: 3, chain: 1 },
    alone: { wave: 1, chain: 1 },
  })
})

describe('profiles', () => {
  const conduct = (settings) =>
    settings.profiles.map((one) => [one.name, one.silenceSeconds, one.maxRetries, one.onRetry])

  it('are built in, and a configured one changes only what it states', () => {
    expect(conduct(configWith([{ name: 'explore', maxRetries: 4 }, { name: 'mine' }]))).toEqual([
      ['explore', 60, 4, 'refine'],
      ['mine', 300, 0, 'repeat'],
      ['task', 120, 2, 'repeat'],
      ['general-purpose', 300, 2, 'split'],
      ['external', 600, 1, 'otherHost'],
    ])
  })

  it('all run a command that stands in for `task`, as any task without a profile would have', () => {
    const { profiles } = configWith([{ name: 'task', harness: 'command', command: ['agent'] }])
    expect(profiles.map(({ command, maxRetries }) => [command, maxRetries])).toEqual(
      Array(4).fill([['agent'], 0]),
    )
  })

  it('are refused for a retry model, a fallback or a pool that does not exist', () => {
    expect(() => configWith([{ name: 'task', retryModel: 'smal' }])).toThrow('did you mean "small"')
    expect(() => configWith([{ name: 'task', fallbackProfile: 'nobody' }])).toThrow(
      'there is no profile "nobody"',
    )
    expect(() => checkLanes(planOf([{ profile: 'external' }]), config)).toThrow('a pool of the kind "joined"')
  })
})

describe('selection', () => {
  const needs = { capabilities: ['rust'], isWriting: true }
  const candidate = (name, more) => ({ name, capabilities: ['rust'], free: 1, ...more })
  const history = (meanMs, errors = 0) => ({ attempts: 98, errors, meanMs })
  const winner = (a, b) => selectProfile(needs, [candidate('a', a), candidate('b', b)]).profile

  it('goes by action when a task states no capability, and to general-purpose when none matches', () => {
    const { tasks } = planOf([
      {},
      { action: 'review' },
      { capabilities: ['plan'] },
      { capabilities: ['cobol'] },
      { profile: 'explore' },
    ])
    expect(tasks.map(({ profile }) => profile)).toEqual([
      'task',
      'explore',
      'general-purpose',
      'general-purpose',
      'explore',
    ])
    expect(tasks[4].action).toBe('explore')
  })

  it('weighs match at 40%, capacity at 25%, latency at 20% and errors at 15%', () => {
    const [half, slow, flaky] = [['rust', 'go'], history(2000), history(1000, 50)]
    const usual = { history: history(1000) }
    expect(winner({ ...usual, capabilities: half }, { ...usual, free: 0.5 })).toBe('b')
    expect(winner({ ...usual, free: 0.5 }, { history: slow })).toBe('b')
    expect(winner({ history: slow }, { history: flaky })).toBe('b')
    expect(winner({ history: flaky }, usual)).toBe('b')
    const [{ reason }] = selectProfile(needs, [
      candidate('a', { capabilities: half, free: 0.4, history: flaky }),
    ]).decisions
    expect(reason).toContain('0.57 (match 0.50, capacity 0.40, latency 1.00, reliability 0.49)')
  })
})

describe('a retry', () => {
  const settings = configWith([{ name: 'task', retryModel: 'small' }])
  const retry = (name, code, { attempt = 1, ...more } = {}) => {
    const profile = findProfile(settings, name)
    const rules = {
      allowed: profile.maxRetries,
      profile,
      fallback: profile.fallbackProfile,
      model: null,
      mayDelegate: true,
      ...more,
    }
    const { patch } = advance(
      { phase: 'checkpointing', mode: 'work', terms: { action: 'implement' }, attempt, sentBack: 0 },
      {
        type: 'lease-ended',
        verdict: { kind: 'failed', error: { code, message: 'Why.' }, result: null },
        ...{ lease: { hostId: 'last' }, dispatch: {}, recovery: {}, retry: rules },
      },
    )
    return patch.phase === 'queued' ? patch : undefined
  }

  it("follows its profile's strategy", () => {
    expect(retry('explore', 'no_report').feedback.message).toMatch(
      /^Why\.\n\nEnd with a message that is the whole report/,
    )
    expect(retry('task', 'validation_failed')).toMatchObject({
      profile: 'task',
      model: 'small',
      feedback: { message: 'Why.' },
    })
    expect(retry('general-purpose', 'validation_failed').feedback.message).toContain(
      'hand them to the delegate tool',
    )
    expect(retry('general-purpose', 'validation_failed', { mayDelegate: false }).feedback.message).toContain(
      'one at a time',
    )
    expect(retry('external', 'harness_failed')).toMatchObject({ profile: 'external', avoidHostId: 'last' })
  })

  it('moves to the fallback profile after a harness error that the retry model did not mend', () => {
    expect(retry('task', 'harness_failed')).toMatchObject({ profile: 'task', model: 'small' })
    expect(retry('task', 'harness_failed', { attempt: 2, model: 'small' })).toMatchObject({
      profile: 'general-purpose',
      model: null,
    })
  })

  it('is not made when they are spent, time is up, or it would fail the same way', () => {
    expect(retry('task', 'no_changes', { attempt: 3 })).toBeUndefined()
    expect(retry('task', 'no_changes', { attempt: 2 })).toBeDefined()
    expect(retry('task', 'deadline_exceeded', { isOutOfTime: true })).toBeUndefined()
    expect(retry('task', 'sandbox_unavailable')).toBeUndefined()
  })
})

describe('the context budget', () => {
  /** Each file is named by its tokens. */
  const fit = (tasks, settings = config) =>
    fitPlan(
      planOf(tasks, {}, settings),
      settings,
      async (files) => new Map(files.map((file) => [file, 4 * Number.parseInt(file, 10)])),
    )

  it('splits by file into parts under budget minus 5,000, for all of which dependants wait', async () => {
    const { tasks, waves } = await fit([
      { id: 'fits', files: ['197999'] },
      { id: 'wide', files: ['100000', '92999', '1', '5000'], validate: ['make'] },
      { id: 'after', dependsOn: ['wide'] },
    ])
    expect(waves).toEqual([['fits', 'wide/1', 'wide/2'], ['wide'], ['after']])
    expect(tasks.slice(3).map(({ files, validate }) => [files, validate])).toEqual([
      [['100000', '92999'], []],
      [['1', '5000'], []],
    ])
  })

  it("is never above the model's window, and refuses with its size what cannot be split", async () => {
    const small = configWith([{ name: 'task', model: 'small' }])
    await expect(fit([{ files: ['40000'] }], small)).rejects.toThrow(
      'about 42,001 tokens, over its budget of 30,000',
    )
    await expect(fit([{ prompt: 'x'.repeat(800_000) }])).rejects.toThrow(
      'about 202,000 tokens, over its budget of 200,000',
    )
  })

  it('condenses texts to their room, and leaves short ones whole', () => {
    const texts = fc.array(
      fc.nat(5000).map((length) => 'x'.repeat(length)),
      { minLength: 1, maxLength: 8 },
    )
    const property = fc.property(texts, fc.integer({ min: 800, max: 20_000 }), (texts, room) => {
      const condensed = condense(texts, room)
      expect(condensed.join('').length).toBeLessThanOrEqual(room)
      for (const [n, text] of texts.entries())
        if (text.length <= room / texts.length) expect(condensed[n]).toBe(text)
    })
    fc.assert(property, { seed: 8 })
  })
})

describe('delegation', () => {
  const subTasks = (parent, tasks, siblings = []) =>
    planSubTasks(
      planOf([{ id: 'p', ...parent }]).tasks[0],
      delegation.parse({ tasks }).tasks,
      siblings,
      config,
    )

  it('has three levels, each of which may run half as many', () => {
    expect([0, 1, 2].map((level) => mayDelegate(config, { profile: 'task', level }))).toEqual([
      true,
      true,
      false,
    ])
    expect([0, 1, 2].map((level) => [concurrencyAt(level, 16), concurrencyAt(level, 2)])).toEqual([
      [16, 2],
      [8, 1],
      [4, 1],
    ])
  })

  it("keeps sub-tasks inside their parent's scopes, lanes and action", () => {
    const parent = { writeScopes: ['src/**'], lanes: ['a'] }
    expect(
      subTasks(parent, [{ prompt: 'a' }, { prompt: 'b', writeScopes: ['src/b'] }], ['p/1']),
    ).toMatchObject([
      { id: 'p/2', writeScopes: ['src/**'], lanes: ['a'] },
      { id: 'p/3', writeScopes: ['src/b'] },
    ])
    expect(() => subTasks(parent, [{ prompt: 'a', writeScopes: ['docs'] }])).toThrow(
      '"docs" is not within your own',
    )
    expect(subTasks({ action: 'explore' }, [{ prompt: 'a', profile: 'task' }])[0].action).toBe('explore')
  })
})

it('rests a host when leases of different children fail on it one after another', () => {
  const fail = (before, childId, startMs) =>
    addFault(before?.faults ?? null, { childId, createdAt: new Date(startMs) }, new Date(startMs + 10))
  const second = fail(fail(undefined, 'a', 0), 'b', 100)
  expect([second.restsUntil, fail(second, 'b', 200), fail(second, 'c', 105)]).toEqual([
    null,
    undefined,
    undefined,
  ])
  expect(fail(second, 'c', 200).restsUntil).toEqual(new Date(30_210))
})
