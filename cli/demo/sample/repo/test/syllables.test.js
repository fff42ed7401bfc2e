import assert from 'node:assert/strict'
import { test } from 'node:test'
import { syllables } from '../src/syllables.js'

test("syllables estimates an English word's syllables from its groups of vowels, not counting a silent e", () => {
  assert.deepEqual(['the', 'make', 'table', 'banana'].map(syllables), [1, 1, 2, 3])
})
