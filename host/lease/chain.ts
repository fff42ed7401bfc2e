import { continuing } from '../../shared/contracts/blob-chain.ts'
import { MAX_BLOB_BYTES } from '../../shared/contracts/host-protocol.ts'
import { digestOf } from '../../shared/runtime/digest.ts'

/** A resume reads every link. */
const MAX_LINKS = 256

/** The last link of a chain of blobs, and the size of them all. */
export interface Chain {
  digest: string
  links: number
  bytes: number
}

export const mayGrow = ({ links, bytes }: Chain): boolean => links < MAX_LINKS && bytes < MAX_BLOB_BYTES

/** The blob that holds `content`, and the chain that it ends. With no `before`, the content is whole. */
export function addLink(before: Chain | undefined, content: Buffer): { blob: Buffer; chain: Chain } {
  const blob = before ? continuing(before.digest, content) : content
  const { links = 0, bytes = 0 } = before ?? {}
  return { blob, chain: { digest: digestOf(blob), links: links + 1, bytes: bytes + blob.length } }
}
