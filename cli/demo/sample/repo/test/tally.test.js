import assert from 'node:assert/strict'
import { test } from 'node:test'
import { tally } from '../src/tally.js'

test('tally counts the items of a list into a Map', () => {
  assert.deepEqual(
    tally(['a', 'b', 'a']),
    new Map([
      ['a', 2],
      ['b', 1],
    ]),
  )
})
