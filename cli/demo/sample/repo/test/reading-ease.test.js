import assert from 'node:assert/strict'
import { test } from 'node:test'
import { readingEase } from '../src/reading-ease.js'

test("readingEase gives a text's Flesch reading ease, rounded", () => {
  assert.deepEqual(readingEase('The ox pulls the cart.'), 117)
})
