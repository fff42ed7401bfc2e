import assert from 'node:assert/strict'
import { test } from 'node:test'
import { columns } from '../src/columns.js'

test('columns lays rows of two cells out in aligned columns', () => {
  assert.deepEqual(
    columns([
      ['a', 1],
      ['long', 2],
    ]),
    'a     1\nlong  2',
  )
})
