import type { LandingMethod } from '../contracts/landing.ts'
import { commitTree, listMarkerCommits, type Merge, merge } from './merge.ts'
import type { Mirror } from './mirror.ts'

export interface Work {
  head: string
  /** Commits of its history that the target has in another form, as after a squash. */
  replaced: readonly string[]
}

export const treeOf = async (mirror: Mirror, commit: string): Promise<string> =>
  (await mirror.git(['rev-parse', `${commit}^{tree}`])).trim()

/** The work with the target merged into it, which is what its author gets when it has to be repaired. */
export const takeInTarget = (mirror: Mirror, tip: string, { head, replaced }: Work): Promise<Merge> =>
  merge(mirror, { ours: head, theirs: tip, replaced }, 'Take in what has landed')

/** Whether the target has all that the work changes, however that got there. */
export async function isInTarget(mirror: Mirror, tip: string, work: Work): Promise<boolean> {
  const { tree } = await takeInTarget(mirror, tip, work)
  return tree === (await treeOf(mirror, tip))
}

/** A history in which a conflict was committed is squashed whatever the method, so that no marker reaches the target. */
export const canKeepHistory = async (mirror: Mirror, tip: string, head: string): Promise<boolean> =>
  (await listMarkerCommits(mirror, tip, head)).length === 0

/** Gives the commit that the target would move to, or else the conflicts. */
export async function applyWork(
  mirror: Mirror,
  tip: string,
  work: Work,
  { method, message }: { method: LandingMethod; message: string },
): Promise<Merge> {
  const merged = await takeInTarget(mirror, tip, work)
  if (merged.conflicts.length > 0) return merged
  const isMerge = method === 'merge' && (await canKeepHistory(mirror, tip, work.head))
  return {
    ...merged,
    commit: await commitTree(mirror, merged.commit, isMerge ? [tip, work.head] : [tip], message),
  }
}

const COMMITS_NAMED = 30

/** The commits that `tip` has and `head` lacks, those that touch `paths` first. */
export async function describeLanded(
  mirror: Mirror,
  head: string,
  tip: string,
  paths: readonly string[],
): Promise<string> {
  const log = (...only: readonly string[]) =>
    mirror.git([
      '--literal-pathspecs',
      'log',
      `-${COMMITS_NAMED}`,
      '--first-parent',
      '--no-show-signature',
      '--format=%h %<(100,trunc)%s',
      tip,
      `^${head}`,
      '--',
      ...only,
    ])
  const lines = `${paths.length > 0 ? await log(...paths.slice(0, 200)) : ''}${await log()}`.split('\n')
  const named = [...new Set(lines.map((line) => line.trimEnd()).filter(Boolean))].slice(0, COMMITS_NAMED)
  return `Among what has landed meanwhile:\n${named.map((line) => `- ${line}`).join('\n')}`
}
