import assert from 'node:assert/strict'
import { test } from 'node:test'
import { readingTime } from '../src/reading-time.js'

test('readingTime gives the whole minutes that a text takes at 200 words a minute', () => {
  assert.deepEqual(readingTime('ox '.repeat(201)), 2)
  assert.deepEqual(readingTime(''), 0)
})
