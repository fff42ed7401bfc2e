import { promisify } from 'node:util'
import { gunzip, gzip } from 'node:zlib'

// A conversation is stored gzipped. So is a change to it: how many bytes at its start and its end stay, and what lies between.

const BLOCK = 1024
const COUNTS = 8

/** How many of the first `most` bytes are the same. `at` gives a stretch of a text, by its distance from one end. */
function countSame(
  a: Buffer,
  b: Buffer,
  most: number,
  at: (text: Buffer, from: number, to: number) => Buffer,
) {
  let same = 0
  for (const step of [BLOCK, 1])
    while (same + step <= most && at(a, same, same + step).equals(at(b, same, same + step))) same += step
  return same
}

export function packConversation(text: Buffer, before: Buffer | undefined): Promise<Buffer> {
  if (!before) return promisify(gzip)(text)
  const most = Math.min(before.length, text.length)
  const start = countSame(before, text, most, (all, from, to) => all.subarray(from, to))
  const end = countSame(before, text, most - start, (all, from, to) =>
    all.subarray(all.length - to, all.length - from),
  )
  const counts = Buffer.alloc(COUNTS)
  counts.writeUInt32BE(start, 0)
  counts.writeUInt32BE(end, 4)
  return promisify(gzip)(Buffer.concat([counts, text.subarray(start, text.length - end)]))
}

export async function unpackConversation(chain: readonly Buffer[]): Promise<Buffer> {
  const [whole = Buffer.of(), ...changes] = await Promise.all(chain.map((link) => promisify(gunzip)(link)))
  return changes.reduce((text, change) => {
    const [start, end] = [change.readUInt32BE(0), change.readUInt32BE(4)]
    return Buffer.concat([text.subarray(0, start), change.subarray(COUNTS), text.subarray(text.length - end)])
  }, whole)
}
