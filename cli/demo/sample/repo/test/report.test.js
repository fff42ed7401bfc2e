import assert from 'node:assert/strict'
import { test } from 'node:test'
import { report } from '../src/report.js'

test("report prints a text's keywords, reading ease and reading time", () => {
  assert.deepEqual(report('The ox pulls the cart.'), 'keywords  ox, pulls, cart\nease      117\nminutes   1')
})
