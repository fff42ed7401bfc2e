/**
 * A blob of a checkpoint is whole, or holds only what has changed since another. That one it names on its first line, so
 * its digest covers the whole chain.
 */
const FIRST_LINE = /^continues (sha256:[0-9a-f]{64})\n/

export const continuing = (base: string, change: Buffer): Buffer =>
  Buffer.concat([Buffer.from(`continues ${base}\n`), change])

export function readLink(blob: Buffer): { base: string | undefined; content: Buffer } {
  const [line = '', base] = FIRST_LINE.exec(blob.toString('latin1', 0, 100)) ?? []
  return { base, content: blob.subarray(line.length) }
}

export type ReadBlob = (digest: string) => Promise<Buffer>

/** The whole blob, and then each change. */
export async function readChain(digest: string, read: ReadBlob): Promise<Buffer[]> {
  const chain: Buffer[] = []
  for (let next: string | undefined = digest; next; ) {
    const { base, content } = readLink(await read(next))
    chain.unshift(content)
    next = base
  }
  return chain
}
