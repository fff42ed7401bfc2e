import assert from 'node:assert/strict'
import { test } from 'node:test'
import { mean } from '../src/mean.js'

test('mean gives the mean of a list of numbers, or null for an empty one', () => {
  assert.deepEqual(mean([1, 2, 6]), 3)
  assert.deepEqual(mean([]), null)
})
