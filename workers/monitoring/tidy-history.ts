import type { CheckpointManifest } from '../../shared/contracts/host-protocol.ts'
import type { Packet } from '../../shared/contracts/packet.ts'
import { commitTree, committing, listMarkerCommits } from '../../shared/git/merge.ts'
import type { Mirror } from '../../shared/git/mirror.ts'
import { listOutside } from '../../shared/lifecycle/evidence.ts'
import { defuseCommitMessage } from '../../shared/text/safe-text.ts'
import { clip, oneLine } from '../../shared/text/text.ts'

/** A rename is a deletion and an addition, so both of its paths count. */
const LIST_PATHS = ['diff-tree', '-r', '-z', '--name-only', '--no-renames', '--ignore-submodules=none']

/**
 * Gives the commit that stands for the work, with the same files as `head`. A branch's history is published too, so commits
 * that went outside the scope or hold a merge's conflict markers are squashed, and no message may close an issue or mention anybody.
 * No host has the repository's signing key, so its commits are signed here, and with them the merges that it began with.
 */
export async function tidyHistory(
  mirror: Mirror,
  packet: Packet,
  manifest: CheckpointManifest,
  published: string | undefined,
): Promise<{ head: string; start: string }> {
  const { start } = manifest
  const clean = await squashFaults(mirror, packet, manifest)
  const older = published ? [`^${published}`] : []
  const merges = mirror.signingKey
    ? await listUnsignedMerges(mirror, [start, `^${packet.state.baseCommit}`, ...older])
    : []
  const own = await readCommits(mirror, [clean, `^${start}`, ...older])
  const rewritten = new Map<string, string>()
  for (const { id, parents, author, message } of [...merges, ...own]) {
    const isSound = !mirror.signingKey && defuseCommitMessage(message) === message
    if (isSound && !parents.some((parent) => rewritten.has(parent))) continue
    const args = [
      ...committing(mirror),
      ...parents.flatMap((parent) => ['-p', rewritten.get(parent) ?? parent]),
      `${id}^{tree}`,
    ]
    const options = {
      env: { ...mirror.identity, ...author },
      input: Buffer.from(defuseCommitMessage(message)),
    }
    rewritten.set(id, (await mirror.git(args, options)).trim())
  }
  return { head: rewritten.get(clean) ?? clean, start: rewritten.get(start) ?? start }
}

/** Oldest first. */
async function readCommits(mirror: Mirror, range: string[]) {
  const format = '--format=%H%n%P%n%an%n%ae%n%ad%n%B'
  const log = await mirror.git([
    'log',
    '-z',
    '--reverse',
    '--topo-order',
    '--no-show-signature',
    '--date=raw',
    format,
    ...range,
  ])
  return log
    .split('\0')
    .filter(Boolean)
    .map((entry) => {
      const [id = '', parents = '', name, email, date, ...lines] = entry.split('\n')
      const author = {
        GIT_AUTHOR_NAME: name || 'Unknown',
        GIT_AUTHOR_EMAIL: email,
        GIT_AUTHOR_DATE: date && `@${date}`,
      }
      return { id, parents: parents.split(' ').filter(Boolean), author, message: lines.join('\n') }
    })
}

/** Those of ours at the top of a range, with which a host has joined the work that a task depends on. */
async function listUnsignedMerges(mirror: Mirror, range: string[]) {
  const merges: Awaited<ReturnType<typeof readCommits>> = []
  for (const commit of (await readCommits(mirror, ['--first-parent', ...range])).toReversed()) {
    const isOurs =
      commit.parents.length > 1 && commit.author.GIT_AUTHOR_EMAIL === mirror.identity.GIT_AUTHOR_EMAIL
    if (!isOurs || /^gpgsig /m.test(await mirror.git(['cat-file', 'commit', commit.id]))) break
    merges.unshift(commit)
  }
  return merges
}

async function squashFaults(
  mirror: Mirror,
  { scope, task }: Packet,
  { start, head, conflicts }: CheckpointManifest,
): Promise<string> {
  const title = defuseCommitMessage(clip(oneLine(task.title), 200)) || 'Untitled task'
  if (scope.write.length > 0) {
    const input = Buffer.from(await mirror.git(['rev-list', head, `^${start}`]))
    const touched = await mirror.git([...LIST_PATHS, '--stdin', '-m', '--root', '--no-commit-id'], { input })
    if (listOutside(scope, touched.split('\0').filter(Boolean), conflicts).length > 0)
      return commitTree(mirror, head, [start], title)
  }
  const marked = conflicts ? await listMarkerCommits(mirror, start, head) : []
  return marked.length > 0 ? leaveOut(mirror, marked, { start, head, title }) : head
}

/** One commit with the files of `head`, in place of `marked` and all that builds on them. It merges what is left. */
async function leaveOut(
  mirror: Mirror,
  marked: readonly string[],
  { start, head, title }: Record<'start' | 'head' | 'title', string>,
): Promise<string> {
  const [dropped, kept] = [new Set(marked), new Set<string>()]
  const graph = await mirror.git(['rev-list', '--parents', '--topo-order', '--reverse', head, `^${start}`])
  for (const [id = '', ...parents] of graph
    .trim()
    .split('\n')
    .map((line) => line.split(' '))) {
    if (!dropped.has(id) && !parents.some((parent) => dropped.has(parent))) continue
    dropped.add(id)
    for (const parent of parents) if (!dropped.has(parent)) kept.add(parent)
  }
  return commitTree(mirror, head, [...kept], title)
}
