import { makeBundle } from './bundle.ts'
import { commitTree } from './merge.ts'
import type { Mirror } from './mirror.ts'

export interface PackedFiles {
  head: string
  snapshot: string
  bundle: Buffer
}

/** A checkpoint's files, as if a harness had stopped at `head` with nothing uncommitted. */
export async function packFiles(mirror: Mirror, base: string, head: string): Promise<PackedFiles> {
  const snapshot = await commitTree(mirror, head, [head], 'No uncommitted files')
  return { head, snapshot, bundle: await makeBundle(mirror, base, [`${snapshot} refs/oxfleet/checkpoint`]) }
}
