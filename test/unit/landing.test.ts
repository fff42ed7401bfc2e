import fc from 'fast-check'
import { expect, it } from 'vitest'
import { nextStep } from '../../shared/landing/next-step.ts'

/** Runs a queue whose trials end in any order. `fails` is asked about the results that a trial adds to the target. */
function runQueue(results, rules, fails, next) {
  const end = { landed: [], blamed: [], isPaused: false, trials: 0 }
  let [line, trials] = [results, []]
  for (let steps = 0; line.length > 0 && !end.isPaused; steps++) {
    expect(steps).toBeLessThan(5000)
    const step = nextStep({ length: line.length, trials, suspectsTarget: true }, rules)
    if (step.do === 'pause') end.isPaused = true
    else if (step.do === 'blame') {
      end.blamed.push(line[0])
      ;[line, trials] = [line.slice(1), []]
    } else if (step.do === 'land') {
      end.landed.push(...line.slice(0, step.size))
      line = line.slice(step.size)
      trials = trials.flatMap((trial) =>
        trial.size > step.size ? { ...trial, size: trial.size - step.size } : [],
      )
    } else {
      trials = trials.filter(({ size, outcome }) => outcome !== 'running' || size <= step.limit)
      trials.push(...step.sizes.map((size) => ({ size, outcome: 'running' })))
      end.trials += step.sizes.length
      const running = trials.filter(({ outcome }) => outcome === 'running')
      expect(running.length).toSatisfy((count) => count > 0 && count <= rules.atOnce)
      const ended = running[next() % running.length]
      ended.outcome = fails(line.slice(0, ended.size)) ? 'failed' : 'passed'
    }
  }
  return end
}

const rules = fc.record({ batch: fc.integer({ min: 1, max: 30 }), atOnce: fc.integer({ min: 1, max: 6 }) })
const order = fc.infiniteStream(fc.nat()).map((stream) => () => stream.next().value)
const upTo = (count) => [...Array(count).keys()]

it('lands all that is good and blames all that is bad, whatever order its trials end in', () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(39), { maxLength: 8 }), rules, order, (bad, rules, next) => {
      const { landed, blamed } = runQueue(
        upTo(40),
        rules,
        (added) => added.some((id) => bad.includes(id)),
        next,
      )
      expect([landed, blamed]).toEqual([
        upTo(40).filter((id) => !bad.includes(id)),
        bad.toSorted((a, b) => a - b),
      ])
    }),
    { seed: 1 },
  )
})

it('blames nobody for a failure that does not repeat, nor for a target that fails by itself', () => {
  fc.assert(
    fc.property(fc.nat(5), rules, order, (nth, rules, next) => {
      let runs = 0
      expect(runQueue(upTo(20), rules, () => runs++ === nth, next)).toMatchObject({
        landed: upTo(20),
        blamed: [],
      })
      expect(runQueue(upTo(20), rules, () => true, next)).toMatchObject({
        landed: [],
        blamed: [],
        isPaused: true,
      })
    }),
    { seed: 1 },
  )
})

it('with batches of one, lands nothing that passes only together with what comes after it', () => {
  fc.assert(
    fc.property(fc.nat(8), fc.integer({ min: 1, max: 6 }), order, (bad, atOnce, next) => {
      const fails = (added) => added.includes(bad) && !added.includes(bad + 1)
      expect(runQueue(upTo(10), { batch: 1, atOnce }, fails, next).blamed).toEqual([bad])
    }),
    { seed: 1 },
  )
})

it('validates 100 good results in four batches', () => {
  expect(
    runQueue(
      upTo(100),
      { batch: 25, atOnce: 4 },
      () => false,
      () => 0,
    ).trials,
  ).toBe(4)
})
