import { expect, it } from 'vitest'
import { hasPrograms } from '../support/harnesses.ts'
import { runChaos } from './run-chaos.ts'

it.skipIf(!hasPrograms)('loses, duplicates and leaks nothing under one of every kind of fault', async () => {
  const { injected, tally, found } = await runChaos({ seed: 1, faults: 15 })
  expect(Math.min(...Object.values(injected))).toBeGreaterThan(0)
  expect(tally.tasks).toBeGreaterThanOrEqual(12)
  expect(tally.landed).toBeGreaterThan(0)
  expect(tally.fenced + tally.resumedMidway).toBeGreaterThan(0)
  expect(Object.values(found).flat()).toEqual([])
})
