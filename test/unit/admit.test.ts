import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { resolveConfig } from '../../cli/input/resolve-config.ts'
import { admit as rule } from '../../shared/admission/admit.ts'
import { stateOf } from '../../shared/contracts/phases.ts'
import { OPEN_POLICY } from '../../shared/contracts/policy.ts'
import { emptyBoard } from '../../shared/lanes/board.ts'
import { advance } from '../../shared/lifecycle/advance.ts'
import { kindOf } from '../../shared/money/forecast.ts'
import { PLAIN_TERMS } from '../../shared/planning/terms.ts'

const NOW = new Date('2030-01-01T12:00:00Z')
const SH = { name: 'sh', harness: 'command', command: ['sh'] }
const configWith = (budgets = {}, more = {}) => resolveConfig({ budgets, profiles: [SH], ...more }, {})
const account = (more) => ({
  id: 'account',
  ceiling: 1e9,
  held: 0,
  reserved: 0,
  spent: 0,
  ...more,
})

/** Each dispatch is `{ chat, concurrency, waiting, running }`, with counts of children. */
function snapshotOf(specs, { slots = 100, ...rest } = {}) {
  const dispatches = specs.map(({ chat = 'chat', concurrency = 4, ...more }, n) => ({
    id: `d${n}`,
    conversationId: chat,
    concurrency,
    sandbox: 'required',
    account: account(),
    createdAt: NOW,
    repository: '/repo',
    goalId: null,
    policy: OPEN_POLICY,
    ...more,
  }))
  const each = (kind, make) =>
    dispatches.flatMap((d) =>
      Array.from({ length: d[kind] ?? 0 }, (_, n) => ({
        dispatchId: d.id,
        conversationId: d.conversationId,
        ...{
          repository: d.repository,
          goalId: d.goalId,
          taskId: `t${n}`,
          terms: { ...PLAIN_TERMS, ...d.terms },
          mode: 'work',
        },
        ...make(`${d.id}-${n}`),
      })),
    )
  const leases = each('running', () => ({ pool: 'local', hostId: 'host', profile: 'sh', lanes: [] }))
  return {
    dispatches,
    waiting: each('waiting', (id) => ({
      id,
      phase: 'queued',
      blockedBy: null,
      attempt: 0,
      attemptId: null,
      generation: 0,
      ...{ wave: 1, chain: 1, level: 0, priority: 0, isDeferred: false },
      profile: 'sh',
      lanes: [],
    })),
    unmet: [],
    spending: { day: account({ id: 'day', ceiling: 100e9 }), accounts: [], begun: [], unbegun: [], past: [] },
    resting: [],
    history: new Map(),
    regions: [],
    machines: [],
    leases,
    computers: leases.map(({ conversationId }) => ({ conversationId, n: 1 })),
    hosts:
      slots > 0 ? [{ id: 'host', pool: 'local', slots, sandboxProblem: null, capabilities: ['gpu'] }] : [],
    today: undefined,
    board: emptyBoard(),
    ...rest,
  }
}

/** The rulings, each with the state that it puts its child in. */
const admit = (...args) =>
  rule(...args).map((ruling) => ({ ...ruling, state: stateOf(advance(ruling.child, ruling).patch.phase) }))

const outcomes = (snapshot, budgets) =>
  admit(snapshot, configWith(budgets), NOW).map(
    ({ state, blockedBy, error }) => blockedBy?.resource ?? blockedBy?.code ?? error?.code ?? state,
  )
const times = (n, what) => Array(n).fill(what)

describe('admission', () => {
  it("shares a conversation's four leases evenly between its dispatches", () => {
    const admitted = admit(snapshotOf([{ waiting: 9 }, { waiting: 9 }]), configWith(), NOW).filter(
      ({ state }) => state === 'admitted',
    )
    expect(admitted.map(({ child }) => child.id)).toEqual(['d0-0', 'd1-0', 'd0-1', 'd1-1'])
  })

  it('names the budget that each excess child waits for', () => {
    const eight = [{ waiting: 4, concurrency: 8 }]
    expect(outcomes(snapshotOf(eight), { fleetConcurrency: 3 })).toEqual([
      ...times(3, 'admitted'),
      'fleet_concurrency',
    ])
    expect(outcomes(snapshotOf(eight, { slots: 3 }))).toEqual([...times(3, 'admitted'), 'host_slots'])
    expect(outcomes(snapshotOf(eight, { computers: [{ conversationId: 'chat', n: 27 }] }))).toEqual([
      ...times(3, 'admitted'),
      'computers_per_chat',
    ])
    expect(
      outcomes(
        snapshotOf(eight, { hosts: [{ id: 'host', pool: 'local', slots: 9, sandboxProblem: 'none' }] }),
      ),
    ).toEqual(times(4, 'sandbox'))
  })

  it('keeps overlapping scopes apart in one repository, however it is spelled, and across dispatches', () => {
    const scoped = (scope, more) => ({ chat: scope, waiting: 1, terms: { writeScopes: [scope] }, ...more })
    const snapshot = snapshotOf([
      scoped('src/a.ts', { waiting: 0, running: 1 }),
      scoped('**/*.ts', { repository: 'file:///repo/.git' }),
      scoped('src', { repository: '/other' }),
      scoped('docs', { waiting: 2 }),
      { chat: 'unscoped', waiting: 1 },
    ])
    const rulings = admit(snapshot, configWith(), NOW)
    expect(
      Object.fromEntries(rulings.map(({ child, state, blockedBy }) => [child.id, blockedBy?.code ?? state])),
    ).toEqual({
      'd1-0': 'write_scope_conflict',
      'd2-0': 'admitted',
      'd3-0': 'admitted',
      'd3-1': 'write_scope_conflict',
      'd4-0': 'admitted',
    })
  })

  it.each([
    [{ allowedDomains: ['api'] }, { domain: 'web' }, 'task_domain_not_allowed'],
    [{ allowedDomains: ['api'] }, {}, 'task_domain_not_allowed'],
    [{ allowedDomains: ['api'] }, { domain: 'api' }, 'admitted'],
    [{ requireScopes: true }, {}, 'write_scope_missing'],
    [{ requireScopes: true }, { action: 'review' }, 'admitted'],
    [{ allowedWriteScopes: ['src'] }, {}, 'admitted'],
    [{ allowedWriteScopes: ['src'] }, { writeScopes: ['src/a', '**/*.md'] }, 'write_scope_not_allowed'],
    [{ spawning: false }, {}, 'spawning'],
    [{}, { action: 'production' }, 'production'],
    [{}, { capabilities: ['gpu', 'implement'] }, 'admitted'],
    [{}, { capabilities: ['gpu', 'macos'] }, 'host'],
  ])('under the policy %j, gives a task with %j: %s', (policy, terms, outcome) => {
    expect(outcomes(snapshotOf([{ waiting: 1, terms, policy: { ...OPEN_POLICY, ...policy } }]))).toEqual([
      outcome,
    ])
  })

  it("counts a goal's children over its dispatches", () => {
    const ofGoal = { goalId: 'goal', policy: { ...OPEN_POLICY, maxChildren: 3 } }
    const snapshot = snapshotOf([
      { ...ofGoal, running: 2 },
      { ...ofGoal, chat: 'other', waiting: 2 },
    ])
    expect(outcomes(snapshot)).toEqual(['admitted', 'goal_children'])
  })

  it('lets a child that has a computer go on when there is none for others', () => {
    const snapshot = snapshotOf([{ waiting: 2 }], { computers: [{ conversationId: 'chat', n: 30 }] })
    snapshot.waiting[1].attempt = 1
    expect(outcomes(snapshot)).toEqual(['admitted', 'computers_per_chat'])
  })

  it('keeps a child waiting whose lane or profile has left the config', () => {
    const snapshot = snapshotOf([{ waiting: 2 }])
    snapshot.waiting[0].profile = 'task'
    snapshot.waiting[1].profile = 'gone'
    expect(outcomes(snapshot)).toEqual(['lane', 'profile'])
  })

  describe('under a ceiling', () => {
    const kind = kindOf(configWith(), '/repo', { profile: 'sh' })
    const refusal = (usd, until = null) => ({ refusal: { amount: usd * 1e9, until } })
    /** `begun` has the first children of one dispatch, of which those that run do not wait. Amounts are in dollars. */
    function spending({ waiting, left, begun = [], past = [], leftToday = 100 }) {
      const own = account({ ceiling: 10e9, spent: (10 - left) * 1e9 })
      const snapshot = snapshotOf([{ waiting, concurrency: 10, account: own }])
      snapshot.spending = {
        day: account({ id: 'day', ceiling: 100e9, spent: (100 - leftToday) * 1e9 }),
        accounts: [own],
        unbegun: [],
        past: past.map((usd) => ({ kind, accountId: 'earlier', cost: usd * 1e9 })),
        begun: begun.map(({ spent = 0, ...more }, n) => ({
          ...{ id: more.isRunning ? `running${n}` : `d0-${n}`, kind, accountId: own.id },
          ...{ priority: 0, refusal: null, spent: spent * 1e9, ...more },
        })),
      }
      return snapshot
    }
    const sorted = (given) => outcomes(spending(given)).toSorted()

    it("blocks on the day's until midnight, or until the config raises it", () => {
      const given = { waiting: 1, left: 5, begun: [refusal(0.2)] }
      expect(admit(spending({ ...given, leftToday: 0.1 }), configWith(), NOW)).toMatchObject([
        {
          state: 'quota-blocked',
          blockedBy: { code: 'cost_ceiling', limit: 100, retryAt: '2030-01-02T00:00:00.000Z' },
        },
      ])
      expect(sorted({ ...given, leftToday: 1.1 })).toEqual(['admitted'])
    })

    it('holds back only the child that was refused, and only until a cheaper lane may be back', () => {
      const begun = [refusal(500), refusal(500, new Date(NOW.getTime() + 1)), refusal(500, NOW)]
      expect(sorted({ waiting: 4, left: 5, begun })).toEqual([
        ...times(2, 'admitted'),
        ...times(2, 'dispatch_cost'),
      ])
    })

    it('starts no more children to be refused, once ten were refused their first request', () => {
      expect(sorted({ waiting: 12, left: 5, begun: times(10, refusal(500)) })).toEqual(
        times(12, 'dispatch_cost'),
      )
    })

    it('starts a task that just fits, beside one that was refused or one that spends nothing', () => {
      const given = { waiting: 2, left: 0.62, past: [0.5] }
      expect(sorted({ ...given, begun: [{ spent: 0.1, ...refusal(1) }] })).toEqual([
        'admitted',
        'dispatch_cost',
      ])
      expect(sorted({ ...given, waiting: 1, begun: [{ kind: 'free', isRunning: true }] })).toEqual([
        'admitted',
      ])
    })

    it('starts as many as the money is likely to finish, and one in any case', () => {
      const past = [2, 2, 2]
      expect(sorted({ waiting: 4, left: 6, past })).toEqual([
        ...times(2, 'admitted'),
        ...times(2, 'finishing_first'),
      ])
      expect(sorted({ waiting: 2, left: 1, past })).toEqual(['admitted', 'finishing_first'])
      expect(sorted({ waiting: 2, left: 9, leftToday: 3, past })).toEqual(['admitted', 'finishing_first'])
      expect(sorted({ waiting: 1, left: 1.5, past, begun: [{ spent: 1, isRunning: true }] })).toEqual([
        'finishing_first',
      ])
    })

    it('goes on first with the child that is nearest its end', () => {
      const snapshot = spending({ waiting: 2, left: 1, past: [2], begun: [{ spent: 0.5 }, { spent: 1.5 }] })
      const started = rule(snapshot, configWith(), NOW).filter(({ type }) => type === 'admitted')
      expect(started.map(({ child }) => child.id)).toEqual(['d0-1'])
    })

    it('keeps the turn of a child that is still saving its work', () => {
      const begun = [{ spent: 0.5 }, { spent: 1.5, isMakingWay: true }]
      expect(sorted({ waiting: 1, left: 5, past: [2], begun })).toEqual(['finishing_first'])
    })

    it('says about how much more is needed when the money has run out', () => {
      const snapshot = spending({ waiting: 3, left: 0.25, past: [2], begun: [{ spent: 1, ...refusal(0.5) }] })
      snapshot.spending.unbegun = [{ kind, accountId: snapshot.spending.accounts[0].id, n: 2 }]
      const rest =
        "To finish, it needs about $5.25 more, by estimate. Raise the dispatch's cost ceiling to go on."
      expect(admit(snapshot, configWith(), NOW).map(({ blockedBy }) => blockedBy.message)).toEqual([
        `$9.75 of $10.00 is spent, and the next request may cost $0.50. ${rest}`,
        ...times(2, `$9.75 of $10.00 is spent, and this task probably needs another $2.00. ${rest}`),
      ])
    })
  })

  describe('with lanes', () => {
    const models = { m: { inputUsdPerMTok: 0, outputUsdPerMTok: 0 } }
    const lanes = ['a', 'b'].map((name) => ({ name, baseUrl: 'http://127.0.0.1/v1', models }))
    const config = resolveConfig({ model: 'm', lanes }, {})
    const now = NOW.getTime()
    function decide(board, spec = {}, generations = []) {
      const snapshot = snapshotOf([{ waiting: 3, ...spec }], { board: { ...emptyBoard(), ...board } })
      for (const [n, child] of snapshot.waiting.entries()) {
        Object.assign(child, {
          profile: 'task',
          generation: generations[n] ?? 0,
          lanes: n === 2 ? [] : ['a'],
        })
      }
      const decisions = admit(snapshot, config, NOW).toSorted((a, b) => a.child.id.localeCompare(b.child.id))
      return decisions.map(({ state, blockedBy }) => (blockedBy ? `${state} ${blockedBy.resource}` : state))
    }

    it('defers a child only while every lane that it may use has a standing queue, and no dispatch for ever', () => {
      const queuedFor = (ms) => ({
        instances: {
          one: { seenAt: now, loads: { 'lane a': { inFlight: 1, waiting: 9, queuedSince: now - ms } } },
        },
      })
      expect(decide(queuedFor(100))).toEqual(times(3, 'admitted'))
      expect(decide(queuedFor(5000))).toEqual([...times(2, 'queued lane_budget'), 'admitted'])
      expect(decide(queuedFor(5000), { waiting: 2, createdAt: new Date(now - 60_000) })).toEqual([
        'admitted',
        'queued lane_budget',
      ])
    })

    it('blocks children whose lanes are out for long, and lets one through when a probe is due', () => {
      const outUntil = (until) => ({
        routes: {
          'a: m': {
            trouble: { fault: 'unreachable', message: 'is down', isOut: true, since: now - 600_000, until },
          },
        },
      })
      expect(decide(outUntil(now + 1000))).toEqual([...times(2, 'quota-blocked lane'), 'admitted'])
      expect(decide(outUntil(now - 1000))).toEqual(['admitted', 'quota-blocked lane', 'admitted'])
      expect(decide(outUntil(now - 1000), {}, [2, 1])).toEqual(['quota-blocked lane', 'admitted', 'admitted'])
    })
  })

  const small = (max, min = 0) => fc.integer({ min, max })
  const fleets = fc.record({
    specs: fc.array(
      fc.record({
        chat: fc.constantFrom('a', 'b', 'c'),
        concurrency: small(8, 1),
        waiting: small(12),
        running: small(5),
      }),
      { maxLength: 6 },
    ),
    slots: small(25),
    budgets: fc.record({
      chatConcurrency: small(6, 1),
      computersPerChat: small(12, 1),
      fleetConcurrency: small(25, 1),
    }),
  })

  it('never passes a budget, leaves no room unused, says why each child waits, and then has nothing to add', () => {
    const property = fc.property(fleets, ({ specs, slots, budgets }) => {
      const before = snapshotOf(specs, { slots })
      const decisions = admit(before, configWith(budgets), NOW)
      expect(decisions.map(({ child }) => child.id).sort()).toEqual(before.waiting.map(({ id }) => id).sort())
      const started = decisions
        .filter(({ state }) => state === 'admitted')
        .map(({ child }) => ({ ...child, pool: 'local', hostId: null }))
      const leases = [...before.leases, ...started]
      const waiting = decisions
        .filter(({ state }) => state !== 'admitted')
        .map(({ child, state, blockedBy }) => ({ ...child, state, blockedBy }))

      for (const { id, conversationId, concurrency } of before.dispatches) {
        const inChat = leases.filter((lease) => lease.conversationId === conversationId).length
        const room = Math.min(
          concurrency - leases.filter(({ dispatchId }) => dispatchId === id).length,
          budgets.computersPerChat - inChat,
          Math.min(budgets.fleetConcurrency, slots) - leases.length,
        )
        const sameChat = before.dispatches.filter((other) => other.conversationId === conversationId)
        if (started.some(({ dispatchId }) => dispatchId === id)) {
          expect(room).toBeGreaterThanOrEqual(0)
          expect(inChat).toBeLessThanOrEqual(
            Math.max(budgets.chatConcurrency, ...sameChat.map((other) => other.concurrency)),
          )
        }
        if (waiting.some(({ dispatchId }) => dispatchId === id)) {
          expect(Math.min(room, Math.max(budgets.chatConcurrency, concurrency) - inChat)).toBeLessThanOrEqual(
            0,
          )
        }
      }
      for (const { blockedBy } of waiting) expect(blockedBy.used).toBeGreaterThanOrEqual(blockedBy.limit)
      const computers = leases.map(({ conversationId }) => ({ conversationId, n: 1 }))
      expect(admit({ ...before, waiting, leases, computers }, configWith(budgets), NOW)).toEqual([])
    })
    fc.assert(property, { seed: 1, numRuns: 300 })
  })
})

describe('planning', () => {
  const withChildren = (children, spec = {}, rest = {}) => {
    const snapshot = snapshotOf([{ waiting: children.length, ...spec }], rest)
    for (const [n, child] of children.entries()) Object.assign(snapshot.waiting[n], child)
    return snapshot
  }
  const admitted = (snapshot, config = configWith()) =>
    admit(snapshot, config, NOW).filter(({ state }) => state === 'admitted')

  it('starts by priority, then by the longest chain, and deferred work last', () => {
    const snapshot = withChildren([
      { id: 'deferred', priority: 9, isDeferred: true },
      { id: 'short' },
      { id: 'long', chain: 5, wave: 3 },
      { id: 'urgent', priority: 1 },
    ])
    expect(admitted(snapshot).map(({ child }) => child.id)).toEqual(['urgent', 'long', 'short', 'deferred'])
  })

  it("applies each task's overflow policy when its profile is full", () => {
    const pools = [
      { name: 'local', kind: 'local' },
      { name: 'office', kind: 'joined' },
    ]
    const config = configWith({}, { pools, profiles: [{ ...SH, name: 'task', concurrency: 1 }] })
    const hosts = pools.map(({ name }) => ({ id: name, pool: name, slots: 9, sandboxProblem: null }))
    const policies = ['queue', 'queue', 'upgrade', 'external', 'defer']
    const children = policies.map((overflow) => ({
      profile: 'task',
      profileRequest: { needs: null, overflow },
    }))
    const rulings = admit(withChildren(children, {}, { hosts }), config, NOW)
    expect(
      rulings.map(({ profile, pool, blockedBy, deferral }) =>
        profile ? `${profile} ${pool}` : (deferral?.rule ?? blockedBy.resource),
      ),
    ).toEqual(['task local', 'general-purpose local', 'external office', 'profile_concurrency', 'overflow'])
    expect(rulings[1].decisions.map(({ rule }) => rule)).toEqual(['order', 'profile', 'overflow'])
  })

  it('selects by history, and spreads work as a profile fills', () => {
    const rust = (name) => ({ ...SH, name, capabilities: ['rust'], concurrency: 2 })
    const history = new Map([
      ['slow', { attempts: 9, errors: 0, meanMs: 2000 }],
      ['quick', { attempts: 9, errors: 0, meanMs: 1000 }],
    ])
    const profileRequest = { needs: { capabilities: ['rust'], isWriting: true }, overflow: 'queue' }
    const config = configWith({}, { profiles: [SH, rust('slow'), rust('quick')] })
    expect(
      admitted(withChildren([{ profileRequest }, { profileRequest }], {}, { history }), config).map(
        ({ profile }) => profile,
      ),
    ).toEqual(['quick', 'slow'])
  })

  it("halves a level's leases, and lends a parent's computer to one sub-task", () => {
    const subs = ['p', 'p', 'q', 'r'].map((parentId) => ({ level: 1, parentId }))
    expect(outcomes(withChildren(subs))).toEqual([...times(2, 'admitted'), ...times(2, 'level_concurrency')])
    const full = { computers: [{ conversationId: 'chat', parentId: null, n: 30 }] }
    expect(outcomes(withChildren(subs, { concurrency: 8 }, full))).toEqual([
      ...times(3, 'admitted'),
      'computers_per_chat',
    ])
  })

  it('waits for another host for a retry, and for a host that rests', () => {
    const hosts = ['host', 'other'].map((id) => ({ id, pool: 'local', slots: 1, sandboxProblem: null }))
    expect(outcomes(withChildren([{ avoidHostId: 'other' }], { running: 1 }, { hosts }))).toEqual([
      'host_slots',
    ])
    expect(outcomes(withChildren([{ avoidHostId: 'host' }]))).toEqual(['admitted'])
    const resting = [{ name: 'box', pool: 'local', restsUntil: NOW }]
    const [{ blockedBy }] = admit(withChildren([{}], {}, { slots: 0, resting }), configWith(), NOW)
    expect(blockedBy).toMatchObject({
      message: expect.stringMatching(/^The host box rests/),
      retryAt: NOW.toISOString(),
    })
  })
})

describe("a child's format", () => {
  const lane = (wire, model = 'm') => ({
    ...{ name: `${wire} ${model}`, baseUrl: 'http://localhost:1/v1', wires: [wire] },
    models: { [model]: { inputUsdPerMTok: 0, outputUsdPerMTok: 0 } },
  })
  const lanes = [lane('messages'), lane('chat'), lane('chat', 'other'), lane('responses', 'other')]
  const config = configWith({}, { model: 'm', fallbackModels: ['other'], lanes })

  /** `out` has the lanes that are out, each with the time until its probe. */
  function wiresOf(children, out = {}) {
    const snapshot = snapshotOf([{ waiting: children.length }])
    for (const [n, child] of children.entries())
      Object.assign(snapshot.waiting[n], { profile: 'task', wire: null, ...child })
    for (const [name, ms] of Object.entries(out)) {
      const trouble = { fault: 'out_of_credit', message: 'is dry', isOut: true, until: NOW.getTime() + ms }
      snapshot.board.routes[`${name}: ${name.split(' ')[1]}`] = { trouble }
    }
    return admit(snapshot, config, NOW).map(({ wire, blockedBy }) => wire ?? blockedBy.code)
  }
  const begun = (wire) => ({ wire, generation: 1, attempt: 1, attemptId: 'attempt' })

  it('is the least used of those that have the model itself, or the one that it had', () => {
    expect(wiresOf([{}, {}, {}, {}])).toEqual(['messages', 'chat', 'messages', 'chat'])
    expect(wiresOf([begun('chat'), begun('chat')])).toEqual(['chat', 'chat'])
  })

  it("changes when its lanes are out: to the model's other format first, and then to a fallback's", () => {
    expect(wiresOf([begun('chat')], { 'chat m': 1000 })).toEqual(['messages'])
    const out = { 'chat m': 1000, 'messages m': 1000 }
    expect(wiresOf([begun('chat'), begun('messages')], out)).toEqual(['chat', 'responses'])
    expect(wiresOf([{}], { ...out, 'chat other': 1000, 'responses other': 1000 })).toEqual([
      'lanes_exhausted',
    ])
  })

  it('is, for one new child, that of a lane that is due for its probe', () => {
    expect(wiresOf([begun('chat'), {}, {}], { 'messages m': -1 })).toEqual(['chat', 'messages', 'chat'])
  })
})
