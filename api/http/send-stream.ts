import { randomUUID } from 'node:crypto'
import { open, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { Readable } from 'node:stream'

/** A reader that stalls holds a few of these. */
export const PIECE_BYTES = 256 * 1024

/** Sends `body` at its reader's pace. Left to itself, Node would read 16,384 chunks ahead, however large. */
export function sendStream(body: Readable, headers: Record<string, string> = {}): Response {
  const strategy = new ByteLengthQueuingStrategy({ highWaterMark: PIECE_BYTES })
  return new Response(Readable.toWeb(body, { strategy }), { headers })
}

/** The same for what has been read whole. It waits for its reader in a file that has no name. */
export async function sendBytes(content: Buffer, headers: Record<string, string> = {}): Promise<Response> {
  if (content.length <= PIECE_BYTES) return new Response(content, { headers })
  const path = join(tmpdir(), `oxfleet-${randomUUID()}`)
  const file = await open(path, 'wx+', 0o600)
  try {
    await rm(path)
    await file.writeFile(content)
  } catch (error) {
    await file.close()
    throw error
  }
  return sendStream(file.createReadStream({ start: 0 }), {
    ...headers,
    'content-length': `${content.length}`,
  })
}
