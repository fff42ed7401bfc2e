import assert from 'node:assert/strict'
import { test } from 'node:test'
import { sentenceLength } from '../src/sentence-length.js'

test('sentenceLength gives the mean and median number of words in a sentence', () => {
  assert.deepEqual(sentenceLength('Go. Go on. The ox pulls the cart home.'), { mean: 3, median: 2 })
})
