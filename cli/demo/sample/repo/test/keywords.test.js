import assert from 'node:assert/strict'
import { test } from 'node:test'
import { keywords } from '../src/keywords.js'

test('keywords gives the n most frequent words that are not stop words', () => {
  assert.deepEqual(keywords('The ox and the cart and the ox', 2), ['ox', 'cart'])
})
