import assert from 'node:assert/strict'
import { test } from 'node:test'
import { sentences } from '../src/sentences.js'

test('sentences splits text into trimmed sentences', () => {
  assert.deepEqual(sentences('One. Two!  Three?'), ['One.', 'Two!', 'Three?'])
  assert.deepEqual(sentences(' '), [])
})
