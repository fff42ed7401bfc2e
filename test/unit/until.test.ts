import { expect, it } from 'vitest'
import { until } from '../support/until.ts'

it('waits out a server that is away, but not a mistake in the check', async () => {
  const errors = [new TypeError('fetch failed', { cause: new Error('ECONNREFUSED') }), new Error('503')]
  expect(await until(() => (errors.length > 0 ? Promise.reject(errors.pop()) : 'up'))).toBe('up')
  await expect(until(() => ({}).nothing.here)).rejects.toThrow(TypeError)
})
