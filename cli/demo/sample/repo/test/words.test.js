import assert from 'node:assert/strict'
import { test } from 'node:test'
import { words } from '../src/words.js'

test('words splits text into lower-case words, keeping apostrophes inside them', () => {
  assert.deepEqual(words("Don't stop, Zoë!"), ["don't", 'stop', 'zoë'])
  assert.deepEqual(words('...'), [])
})
