import { readFileSync } from 'node:fs'
import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { canMove, isFinal, PHASES, STATES, stateOf } from '../../shared/contracts/phases.ts'
import { blockedBy } from '../../shared/contracts/receipts.ts'
import { advance, begin } from '../../shared/lifecycle/advance.ts'
import { type DispatchFacts, dispatchState } from '../../shared/lifecycle/dispatch-state.ts'
import type { Child, ChildEvent, Verdict } from '../../shared/lifecycle/events.ts'
import { packagePath } from '../../shared/runtime/package-root.ts'
import { type Findings, judge } from '../../workers/monitoring/judge.ts'

const options = { seed: 1, numRuns: 1000 }
const oneOf = <const T>(...values: T[]) => fc.constantFrom(...values)

const QUESTION = { id: 'q', text: 'Which?' }
const RESULT = { branch: 'branch', commit: 'c', validation: [], summary: '' }
const RETRY = {
  allowed: 2,
  isOutOfTime: false,
  model: null,
  mayDelegate: false,
  fallback: undefined,
  profile: { name: 'task', onRetry: 'repeat' },
} as const
const LEASED = ['admitted', 'provisioning', 'running', 'checkpointing']

const newChild = (more: Partial<Child> = {}): Child => ({
  ...{
    taskId: 'task',
    mode: 'work',
    terms: { action: 'implement' },
    parentId: null,
    attempt: 0,
    attemptId: null,
  },
  ...{ leaseId: null, hostLosses: 0, approvedAt: null, question: null, pendingResult: null },
  ...{ askedAboutChecks: false, reviewRounds: 0, sentBack: 0 },
  ...{ cancelRequested: false, cancelCause: null, ...begin(more.question, []), ...more },
})

const cancelMode = oneOf(null, null, null, null, 'drain')
const verdict = oneOf<Verdict>(
  { kind: 'passed', result: RESULT },
  { kind: 'passed', result: RESULT, objection: { code: 'checks_changed', message: 'Why?' } },
  { kind: 'failed', error: { code: 'validation_failed', message: 'Red' }, result: RESULT },
  { kind: 'failed', error: { code: 'checkpoint_failed', message: 'Too large' }, result: null },
  { kind: 'unvalidated' },
  { kind: 'handed-over', subTasks: [], question: QUESTION },
  { kind: 'handed-over', subTasks: [], question: null },
  { kind: 'stopped' },
  { kind: 'host-lost', message: 'Gone' },
)
const blocker = oneOf(
  blockedBy('capacity_deferred', '', { resource: 'host_slots' }),
  blockedBy('capacity_deferred', '', { resource: 'peer' }),
  blockedBy('cloud_quota', ''),
  blockedBy('needs_approval', '', { resource: 'production' }),
)
const often = <T>(weight: number, arbitrary: fc.Arbitrary<T>) => ({ weight, arbitrary })
const event: fc.Arbitrary<ChildEvent> = fc.oneof(
  often(6, oneOf({ type: 'admitted', leaseId: 'lease', attemptId: 'attempt', profile: 'task', wire: null })),
  often(14, oneOf({ type: 'placed' }, { type: 'started' }, { type: 'saving' })),
  often(6, fc.record({ type: oneOf('blocked'), blockedBy: blocker })),
  often(1, oneOf({ type: 'dependency-failed', error: { code: 'dependency_failed', message: '' } })),
  often(1, fc.record({ type: oneOf('unplaced'), blockedBy: fc.option(blocker) })),
  often(
    4,
    fc.record({
      type: oneOf('lease-ended'),
      verdict,
      lease: oneOf({ hostId: 'host', peer: null, outcome: null }),
      dispatch: fc.record({ acceptance: oneOf('automatic', 'manual'), cancelMode }),
      recovery: oneOf({ maxHostLosses: 1, pauseAfterFailures: 5 }),
      retry: oneOf(RETRY),
      review: oneOf(undefined, { id: 'task/review' }),
    }),
  ),
  often(
    3,
    fc.record({
      type: oneOf('review-ended'),
      reviewer: fc.record({
        id: oneOf('reviewer'),
        findings: oneOf(null, [], [{ file: 'a', line: 1, message: 'No' }]),
        error: oneOf(null),
      }),
      maxRounds: oneOf(2),
      dispatch: fc.record({ acceptance: oneOf('automatic', 'manual'), cancelMode }),
    }),
  ),
  often(
    3,
    oneOf(
      { type: 'approved', at: new Date(0) },
      { type: 'answered', answer: { id: 'a', content: 'Blue' } },
      { type: 'accepted', by: 'operator', attempt: undefined },
    ),
  ),
  often(
    2,
    fc.record({
      type: oneOf('rejected'),
      by: oneOf('operator'),
      attempt: oneOf(undefined, 1),
      reason: oneOf('No'),
      retry: fc.boolean(),
      cancelMode,
    }),
  ),
  often(
    1,
    fc.record({
      type: oneOf('cancelled'),
      mode: oneOf(undefined, 'drain', 'checkpoint'),
      cause: oneOf(null),
      lease: oneOf({ state: 'reserved', peer: null }, { state: 'granted', peer: null }),
    }),
  ),
)

/** Random events in any order, most of which come at the wrong time. Gives each step that they cause. */
const walk = fc
  .tuple(
    oneOf<Partial<Child>>(
      {},
      { terms: { action: 'production' } },
      { parentId: 'parent' },
      { question: QUESTION },
    ),
    fc.array(event, { minLength: 40, maxLength: 60 }),
  )
  .map(([start, events]) => {
    let child = newChild(start)
    return events.flatMap((given) => {
      const event = given.type === 'cancelled' && !child.leaseId ? { ...given, lease: undefined } : given
      const before = Object.freeze(child)
      const step = advance(before, event)
      if ('code' in step) return []
      child = { ...child, ...step.patch }
      return { before, event, after: child, ...step, did: step.effects.map((effect) => effect.do) }
    })
  })

describe('a child, whatever happens to it', () => {
  const holds = (check) =>
    fc.assert(
      fc.property(walk, (steps) => steps.every((step) => check(step, steps))),
      options,
    )

  it('never changes once it is final', () =>
    holds(
      ({ before, patch, effects }) =>
        !isFinal(before.phase) || Object.keys(patch).length + effects.length === 0,
    ))

  it('has a lease exactly while it is in a phase that needs one', () =>
    holds(({ after }) => LEASED.includes(after.phase) === (after.leaseId !== null)))

  it('waits for an answer, a review or acceptance only with a question or a result in hand', () =>
    holds(
      ({ after: { phase, question, pendingResult } }) =>
        isFinal(phase) ||
        ((phase === 'needs-answer') === (question !== null) &&
          ['needs-review', 'needs-acceptance'].includes(phase) === (pendingResult !== null)),
    ))

  it('completes and is published together, only for work that passed, and never after a cancel', () =>
    holds(({ before, event, patch, did }) => {
      const mayComplete =
        event.verdict?.kind === 'passed' ||
        (['accepted', 'review-ended'].includes(event.type) && before.pendingResult)
      const completes = patch.phase === 'completed'
      return (
        completes === did.includes('publish') &&
        (!completes || (Boolean(mayComplete) && !before.cancelRequested))
      )
    }))

  it('says why it ended, unless it completed or the operator cancelled it', () =>
    holds(
      ({ before, event, patch }) =>
        !['failed', 'cancelled'].includes(patch.phase) ||
        event.type === 'cancelled' ||
        before.cancelRequested ||
        Boolean(patch.error?.code),
    ))

  it('closes each attempt once, and retries by itself no more than its profile allows', () =>
    fc.assert(
      fc.property(walk, (steps) => {
        const closed = steps.filter(({ did }) => did.includes('close-attempt'))
        expect(closed.map(({ before }) => before.attempt)).toEqual(closed.map((_, n) => n + 1))
        const retried = closed.filter(
          ({ event, after }) => event.verdict?.kind === 'failed' && after.phase === 'queued',
        )
        expect(retried.length).toBeLessThanOrEqual(RETRY.allowed)
      }),
      options,
    ))

  it('is sent back at most once about its checks, and twice by a review', () =>
    holds(
      ({ after }) =>
        after.reviewRounds <= 2 && after.sentBack === after.reviewRounds + Number(after.askedAboutChecks),
    ))

  it('needs a new approval for each attempt', () =>
    holds(
      ({ after, did }) => !did.includes('close-attempt') || isFinal(after.phase) || after.approvedAt === null,
    ))

  const moves = new Set(
    fc
      .sample(walk, { seed: 1, numRuns: 4000 })
      .flatMap((steps) =>
        steps.flatMap(({ before, after }) =>
          before.phase === after.phase ? [] : `${before.phase} > ${after.phase}`,
        ),
      ),
  )

  it('makes all the moves that the diagram in docs/architecture.md shows, and no other', () => {
    const [, diagram] = /```mermaid\n(.*?)```/s.exec(
      readFileSync(packagePath('docs/architecture.md'), 'utf8'),
    )
    const text = diagram.replaceAll('_', '-')
    const groups = new Map(
      [...text.matchAll(/state "[^"]*" as (\S+) \{(.*?)\}/gs)].map(([, name, body]) => [
        name,
        PHASES.filter((phase) => body.split(/[\s:]+/).includes(phase)),
      ]),
    )
    const expand = (name) => groups.get(name) ?? [name]
    const drawn = [...text.matchAll(/([\w-]+) --> ([\w-]+)/g)].flatMap(([, from, to]) =>
      expand(from).flatMap((a) => expand(to).flatMap((b) => (a === b ? [] : `${a} > ${b}`))),
    )
    // The sentence under the diagram stands for these.
    const cancels = PHASES.filter((phase) => !isFinal(phase)).map((phase) => `${phase} > cancelled`)
    expect([...moves].sort()).toEqual([...new Set([...drawn, ...cancels])].sort())
  })

  it('makes exactly the moves between states that `oxfleet verify` allows', () => {
    const seen = new Set([...moves].map((move) => move.split(' > ').map(stateOf).join()))
    for (const from of STATES)
      for (const to of STATES.filter((to) => to !== from))
        expect([from, to, canMove(from, to)]).toEqual([from, to, seen.has([from, to].join())])
  })
})

it('makes a dispatch final exactly when nothing of it is left, and completed only when all went well', () => {
  const flag = oneOf(false, false, false, true)
  const facts = fc.record<DispatchFacts>({
    childStates: fc.array(fc.oneof(oneOf(...STATES), oneOf('completed')), { minLength: 1, maxLength: 3 }),
    sealed: flag.map((is) => !is),
    ...{ cancelRequested: flag, hasLiveLease: flag, hasPendingPublication: flag, hasFailedPublication: flag },
    ...{ hasOpenClaim: flag, hasFailedBacklog: flag },
  })
  const property = fc.property(facts, (is) => {
    const isOver =
      is.sealed &&
      is.childStates.every(isFinal) &&
      !is.hasLiveLease &&
      !is.hasPendingPublication &&
      !is.hasOpenClaim
    const wentWell =
      is.childStates.every((each) => each === 'completed') &&
      !is.hasFailedPublication &&
      !is.hasFailedBacklog &&
      !is.cancelRequested
    expect([isFinal(dispatchState(is)), dispatchState(is) === 'completed']).toEqual([
      isOver,
      isOver && wentWell,
    ])
  })
  fc.assert(property, options)
})

it("passes only a real diff with every check passed, and takes no peer's word for that", () => {
  const result = fc.record({
    command: oneOf('test', 'test', 'other'),
    exitCode: oneOf(0, 0, 1, null),
    timedOut: oneOf(false),
    durationMs: oneOf(1),
    output: fc.string(),
  })
  const findings = fc.record<Findings>({
    outcome: fc.oneof(
      oneOf(
        null,
        { kind: 'stopped' },
        { kind: 'interrupted', message: '' },
        { kind: 'failed', error: { code: 'harness_failed', message: '' } },
      ),
      fc.record({ kind: oneOf('worked'), validation: fc.array(result, { maxLength: 1 }) }),
    ),
    stopReason: oneOf(null, 'host_lost', 'cancelled'),
    work: fc.oneof(
      oneOf(undefined, { problem: 'corrupt' }),
      fc.record({
        commit: oneOf('c'),
        tree: oneOf('t'),
        files: oneOf([]),
        summary: fc.string(),
        changesFiles: fc.boolean(),
      }),
    ),
    validate: oneOf([], ['test']),
    isPeers: fc.boolean(),
    ...{
      packet: oneOf(null),
      handover: oneOf(undefined),
      branch: oneOf('branch'),
      isIntegration: oneOf(false),
      inherited: oneOf([]),
      review: oneOf(undefined),
    },
    ...{ isWriting: oneOf(true), isProduction: oneOf(false), isSub: oneOf(false), isJoin: fc.boolean() },
  })
  const property = fc.property(findings, (given) => {
    const { kind } = judge(given)
    const { outcome, validate, work, isPeers } = given
    const isChecked =
      outcome?.validation?.every(({ exitCode }) => exitCode === 0) &&
      validate.every((command, n) => !isPeers && outcome.validation[n]?.command === command)
    expect(kind === 'passed').toBe(Boolean(isChecked && work?.changesFiles))
    if (outcome === null) expect(kind).toBe(isPeers ? 'stopped' : 'host-lost')
  })
  fc.assert(property, options)
})
