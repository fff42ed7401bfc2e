import assert from 'node:assert/strict'
import { test } from 'node:test'
import { ngrams } from '../src/ngrams.js'

test('ngrams gives every run of n words in a text', () => {
  assert.deepEqual(ngrams('One two three', 2), ['one two', 'two three'])
  assert.deepEqual(ngrams('One', 2), [])
})
