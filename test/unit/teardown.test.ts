import { expect, it } from 'vitest'
import { withTeardown } from '../../cli/fleet/teardown.ts'

it.each([
  ['the body', () => Promise.reject(new Error('the body'))],
  ['a step', async () => {}],
])('runs every step, last first, and throws the failure of %s when that came first', async (first, body) => {
  const ran = []
  const ending = withTeardown((defer) => {
    defer(() => ran.push(1))
    defer(() => Promise.reject(new Error('a step')))
    defer(() => ran.push(3))
    return body()
  })
  await expect(ending).rejects.toThrow(first)
  expect(ran).toEqual([3, 1])
})
