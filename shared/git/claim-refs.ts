import { createHash } from 'node:crypto'
import type { Mirror } from './mirror.ts'
import { findRef, listRecentRefs, swapRef } from './remote-refs.ts'

// Every installation and release must agree on this name. It is no branch, so it starts no CI and clutters no list.
const PREFIX = 'refs/oxfleet/claims/'
const EMPTY_TREE = '4b825dc642cb6eb9a060e54bf8d69288fbee4904'

export interface ClaimCommit {
  commit: string
  /** The commit object itself, from which any worker can make it again. */
  content: string
}

/** A commit with no files and no parent, which only one claimant has. */
export function makeClaimCommit(issue: number, dispatchId: string, nonce: string, now: Date): ClaimCommit {
  const signature = `Oxfleet <oxfleet@localhost> ${Math.floor(now.getTime() / 1000)} +0000`
  const message = `Claim issue ${issue}\n\nDispatch: ${dispatchId}\nNonce: ${nonce}\n`
  const content = `tree ${EMPTY_TREE}\nauthor ${signature}\ncommitter ${signature}\n\n${message}`
  return { content, commit: createHash('sha1').update(`commit ${content.length}\0${content}`).digest('hex') }
}

/** The claimed issues, with their claims' commits. */
export async function listClaimRefs(mirror: Mirror, url: string, maxAgeMs = 0): Promise<Map<number, string>> {
  const refs = [...(await listRecentRefs(mirror, url, maxAgeMs))].filter(([ref]) => ref.startsWith(PREFIX))
  const claims = refs.map(([ref, commit]): [number, string] => [Number(ref.slice(PREFIX.length)), commit])
  return new Map(claims.filter(([issue]) => Number.isInteger(issue)))
}

export const findClaimRef = (mirror: Mirror, url: string, issue: number) =>
  findRef(mirror, url, PREFIX + issue)

/** Gives the commit of whoever holds the claim afterwards. */
export async function takeClaimRef(
  mirror: Mirror,
  url: string,
  issue: number,
  { commit, content }: ClaimCommit,
) {
  await mirror.prepare()
  await mirror.git(['hash-object', '-w', '-t', 'tree', '--stdin'])
  await mirror.git(['hash-object', '-w', '-t', 'commit', '--stdin'], { input: Buffer.from(content) })
  return swapRef(mirror, url, { ref: PREFIX + issue, from: undefined, to: commit })
}

/** Leaves a claim that has passed to somebody else alone. */
export async function dropClaimRef(
  mirror: Mirror,
  url: string,
  issue: number,
  commit: string,
): Promise<void> {
  await mirror.prepare()
  await swapRef(mirror, url, { ref: PREFIX + issue, from: commit, to: undefined })
}

/** Every claim, with what its commit says of its holder. */
export async function readClaimRefs(mirror: Mirror, url: string) {
  const claims = [...(await listClaimRefs(mirror, url))].sort(([a], [b]) => a - b)
  if (claims.length === 0) return []
  await mirror.prepare()
  const input = Buffer.from(claims.map(([, commit]) => `${commit}\n`).join(''))
  await mirror.git(['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', '--stdin', '--', url], {
    input,
  })
  const log = await mirror.git(['log', '-z', '--no-walk', '--format=%H %cI %B', '--stdin'], { input })
  const entries = new Map(log.split('\0').map((entry) => [entry.slice(0, 40), entry]))
  return claims.map(([issue, commit]) => {
    const entry = entries.get(commit) ?? ''
    const [, dispatchId = null] = /^Dispatch: ([0-9a-f-]{36})$/m.exec(entry) ?? []
    return {
      issue,
      commit,
      dispatchId,
      claimedAt: new Date(Date.parse(entry.split(' ')[1] ?? '') || 0).toISOString(),
    }
  })
}
