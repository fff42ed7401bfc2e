import assert from 'node:assert/strict'
import { test } from 'node:test'
import { median } from '../src/median.js'

test('median gives the median of a list of numbers, or null for an empty one', () => {
  assert.deepEqual(median([10, 2, 1]), 2)
  assert.deepEqual(median([4, 1, 3, 2]), 2.5)
  assert.deepEqual(median([]), null)
})
