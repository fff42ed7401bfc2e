import { randomUUID } from 'node:crypto'
import { readFile, rm } from 'node:fs/promises'
import { join } from 'node:path'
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
  const name = randomUUID()
  const [ref, path] = [`refs/oxfleet/packing/${name}`, join(mirror.path, `${name}.bundle`)]
  await mirror.git(['update-ref', ref, snapshot])
  try {
    await mirror.git(['bundle', 'create', '--quiet', path, ref, `^${base}`])
    const bundle = await readFile(path)
    // Users fetch every checkpoint by one name, which two packings in one mirror could not share.
    const at = bundle.indexOf(ref)
    const parts = [
      bundle.subarray(0, at),
      Buffer.from('refs/oxfleet/checkpoint'),
      bundle.subarray(at + ref.length),
    ]
    return { head, snapshot, bundle: Buffer.concat(parts) }
  } finally {
    await Promise.all([rm(path, { force: true }), mirror.git(['update-ref', '-d', ref])])
  }
}
