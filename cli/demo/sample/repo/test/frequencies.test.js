import assert from 'node:assert/strict'
import { test } from 'node:test'
import { frequencies } from '../src/frequencies.js'

test("frequencies lists a text's words with their counts, most frequent first", () => {
  assert.deepEqual(frequencies('Cart, ox, ox'), [
    ['ox', 2],
    ['cart', 1],
  ])
})
