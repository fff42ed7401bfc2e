import { randomBytes } from 'node:crypto'
import { Readable } from 'node:stream'
import { expect, it } from 'vitest'
import { sendBytes, sendStream } from '../../api/http/send-stream.ts'
import { until } from '../support/until.ts'

it('reads under a mebibyte ahead of a reader that stalls', async () => {
  let bytes = 0
  const source = new Readable({
    read() {
      bytes += 65_536
      this.push(bytes > 2 ** 26 ? null : Buffer.alloc(65_536))
    },
  })
  const response = sendStream(source)
  await until(() => source.readableEnded || (bytes > 0 && source.isPaused()))
  expect(bytes).toBeLessThan(2 ** 20)
  expect((await response.arrayBuffer()).byteLength).toBe(2 ** 26)
})

it('sends large content whole', async () => {
  const content = randomBytes(1_000_000)
  expect(content.equals(Buffer.from(await (await sendBytes(content)).arrayBuffer()))).toBe(true)
})
