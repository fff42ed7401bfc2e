import { expect, it } from 'vitest'
import { numberCalls } from '../../api/gateway/wires/chat-dialect.ts'

const piece = (index, id, name, args) => ({ index, id, function: { name, arguments: args } })

it.each([
  [
    'as OpenAI sends them',
    [piece(0, 'a', 'ls', ''), piece(1, 'b', 'rm', '{}'), piece(0, null, null, '{}')],
    [0, 1, 0],
  ],
  [
    'under one index',
    [piece(0, 'a', 'ls', '{'), piece(0, null, null, '}'), piece(0, 'b', 'ls', '{}')],
    [0, 0, 1],
  ],
  ['with no index and no id', [piece(undefined, '', 'ls', '{}'), piece(undefined, '', 'ls', '{}')], [0, 1]],
  [
    'with their name in every piece',
    [piece(0, 'a', 'ls', '{"a"'), piece(0, '', 'ls', ':1}'), piece(0, '', 'ls', '')],
    [0, 0, 0],
  ],
  ['counted from 1', [piece(1, 'a', 'ls', '{}')], [0]],
])('gives an index and an id to each of the tool calls that come %s', (_, pieces, indexes) => {
  const renumber = numberCalls()
  const sent = pieces.map((each) => {
    const event = { choices: [{ index: 0, delta: { tool_calls: [each] } }] }
    const data = JSON.stringify(event)
    return JSON.parse(renumber(event) ?? data).choices[0].delta.tool_calls[0]
  })
  expect(sent.map(({ index }) => index)).toEqual(indexes)
  const ids = [...new Set(indexes)].map((index) => sent.find((each) => each.index === index).id)
  expect(new Set(ids.filter(Boolean)).size).toBe(ids.length)
})
