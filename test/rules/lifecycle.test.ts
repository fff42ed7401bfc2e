import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { canMove, dispatchState, isFinal, STATES } from '../../shared/lifecycle.ts'
import { judge } from '../../workers/monitoring/judge.ts'

const options = { seed: 1, numRuns: 1000 }
const state = fc.constantFrom(...STATES)

describe('the lifecycle', () => {
  it('never leaves a final state, and can be cancelled or fail from any other', () => {
    const property = fc.property(fc.array(state, { maxLength: 40 }), (wishes) => {
      let now = 'queued'
      for (const next of wishes) {
        expect([canMove(now, 'cancelled'), canMove(now, 'failed')]).toEqual([!isFinal(now), !isFinal(now)])
        if (!canMove(now, next)) continue
        expect(isFinal(now)).toBe(false)
        if (next === 'running') expect(['provisioning', 'checkpointing']).toContain(now)
        now = next
      }
    })
    fc.assert(property, options)
  })

  it('makes a dispatch final exactly when nothing of it is left, and completed only when all went well', () => {
    const flags = [
      'sealed',
      'cancelRequested',
      'hasLiveLease',
      'hasPendingPublication',
      'hasFailedPublication',
    ]
    const childStates = fc.array(fc.oneof(state, fc.constant('completed')), { minLength: 1, maxLength: 3 })
    const property = fc.property(
      fc.record({ childStates, ...Object.fromEntries(flags.map((name) => [name, fc.boolean()])) }),
      (facts) => {
        const isOver =
          facts.sealed &&
          facts.childStates.every(isFinal) &&
          !facts.hasLiveLease &&
          !facts.hasPendingPublication
        const wentWell =
          facts.childStates.every((each) => each === 'completed') &&
          !facts.hasFailedPublication &&
          !facts.cancelRequested
        expect([isFinal(dispatchState(facts)), dispatchState(facts) === 'completed']).toEqual([
          isOver,
          isOver && wentWell,
        ])
      },
    )
    fc.assert(property, options)
  })
})

describe('the verdict', () => {
  const result = fc.record({
    command: fc.constantFrom('test', 'test', 'other'),
    exitCode: fc.constantFrom(0, 0, 1, null),
    timedOut: fc.constant(false),
    output: fc.string(),
  })
  const evidence = fc.record({
    outcome: fc.oneof(
      fc.constantFrom(
        null,
        { kind: 'stopped' },
        { kind: 'interrupted', message: '' },
        { kind: 'failed', error: { code: 'harness_failed' } },
      ),
      fc.record({ kind: fc.constant('worked'), validation: fc.array(result, { maxLength: 1 }) }),
    ),
    stopReason: fc.constantFrom(null, 'host_lost', 'cancelled'),
    work: fc.oneof(
      fc.constantFrom(undefined, { problem: 'corrupt' }),
      fc.record({ commit: fc.constant('c'), summary: fc.string(), changesFiles: fc.boolean() }),
    ),
    isWriting: fc.constant(true),
    validate: fc.constantFrom([], ['test']),
    branch: fc.constant('branch'),
    setback: fc.record({
      attempt: fc.integer({ min: 1, max: 2 }),
      isJoin: fc.constant(false),
      profile: fc.constant({ name: 'once-more', maxRetries: 1, onRetry: 'repeat' }),
    }),
    hostLossesLeft: fc.nat(1),
  })

  it('accepts only a real diff with every check passed, and charges no retry for a lost host', () => {
    const property = fc.property(evidence, (given) => {
      const verdict = judge(given)
      const { outcome, validate, work } = given
      const passed =
        outcome?.validation?.every(({ exitCode }) => exitCode === 0) &&
        validate.every((command, n) => outcome.validation[n]?.command === command)
      expect(verdict.kind === 'accept').toBe(Boolean(passed && work?.changesFiles))
      if (outcome === null) {
        expect(verdict).toMatchObject(given.hostLossesLeft > 0 ? { kind: 'continue' } : { retry: undefined })
      }
      if (given.setback.attempt === 2) expect(verdict.retry).toBeFalsy()
    })
    fc.assert(property, options)
  })
})
