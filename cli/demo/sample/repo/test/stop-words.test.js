import assert from 'node:assert/strict'
import { test } from 'node:test'
import { isStopWord } from '../src/stop-words.js'

test('isStopWord says whether a word is too common to be a keyword', () => {
  assert.deepEqual(['the', 'ox', 'and'].map(isStopWord), [true, false, true])
})
