import type { IncomingMessage } from 'node:http'
import { MAX_BLOB_BYTES } from './contracts/host-protocol.ts'
import { OxfleetError } from './errors.ts'

export async function readBody(incoming: IncomingMessage): Promise<Buffer> {
  const check = (bytes: number) => {
    if (bytes <= MAX_BLOB_BYTES) return
    throw new OxfleetError('body_too_large', `A body may be at most ${MAX_BLOB_BYTES / 2 ** 20} MiB.`, {
      status: 413,
    })
  }
  check(Number(incoming.headers['content-length'] ?? 0))
  const chunks: Buffer[] = []
  let bytes = 0
  for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length
    check(bytes)
    chunks.push(chunk)
  }
  return chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks)
}
