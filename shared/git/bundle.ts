import { mkdtemp, readFile, rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { Mirror } from './mirror.ts'

/** A bundle, or a change to one, is lines of text, an empty line and a pack. */
export function splitBundle(bundle: Buffer): { refs: string[]; pack: Buffer } {
  const end = bundle.indexOf('\n\n')
  const refs = bundle.toString('latin1', 0, end).match(/^[0-9a-f]{40} \S+$/gm) ?? []
  return { refs, pack: bundle.subarray(end + 2) }
}

/** A bundle of commits that the mirror has, less the history of `base`. Each of `refs` is a commit, a space and a name. */
export async function makeBundle(mirror: Mirror, base: string, refs: readonly string[]): Promise<Buffer> {
  const folder = await mkdtemp(join(mirror.path, 'packing-'))
  try {
    const input = Buffer.from(`${[...refs.map((ref) => ref.slice(0, 40)), `^${base}`].join('\n')}\n`)
    const args = ['pack-objects', '--quiet', '--revs', '--delta-base-offset', join(folder, 'work')]
    const name = (await mirror.git(args, { input })).trim()
    const header = `# v2 git bundle\n-${base}\n${refs.join('\n')}\n\n`
    return Buffer.concat([Buffer.from(header), await readFile(join(folder, `work-${name}.pack`))])
  } finally {
    await rm(folder, { recursive: true })
  }
}
