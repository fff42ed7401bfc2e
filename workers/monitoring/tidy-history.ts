import type { CheckpointManifest } from '../../shared/contracts/host-protocol.ts'
import type { Packet } from '../../shared/contracts/packet.ts'
import { commitTree, listMarkerCommits } from '../../shared/git/merge.ts'
import type { Mirror } from '../../shared/git/mirror.ts'
import { listOutside } from '../../shared/lifecycle/evidence.ts'
import { defuseCommitMessage } from '../../shared/text/safe-text.ts'
import { clip, oneLine } from '../../shared/text/text.ts'

/** A rename is a deletion and an addition, so both of its paths count. */
const LIST_PATHS = ['diff-tree', '-r', '-z', '--name-only', '--no-renames', '--ignore-submodules=none']

/**
 * Gives the commit that stands for the work, with the same files as `head`. A branch's history is published too, so commits
 * that went outside the scope or hold a merge's conflict markers are squashed, and no message may close an issue or mention anybody.
 */
export async function tidyHistory(
  mirror: Mirror,
  { scope, task }: Packet,
  { start, head, conflicts }: CheckpointManifest,
  published: string | undefined,
): Promise<string> {
  const title = defuseCommitMessage(clip(oneLine(task.title), 200)) || 'Untitled task'
  if (scope.write.length > 0) {
    const input = Buffer.from(await mirror.git(['rev-list', head, `^${start}`]))
    const touched = await mirror.git([...LIST_PATHS, '--stdin', '-m', '--root', '--no-commit-id'], { input })
    if (listOutside(scope, touched.split('\0').filter(Boolean), conflicts).length > 0)
      return commitTree(mirror, head, [start], title)
  }
  const marked = conflicts ? await listMarkerCommits(mirror, start, head) : []
  const clean = marked.length > 0 ? await leaveOut(mirror, marked, { start, head, title }) : head
  const own = [clean, `^${start}`, ...(published ? [`^${published}`] : [])]
  const log = await mirror.git([
    'log',
    '-z',
    '--reverse',
    '--topo-order',
    '--no-show-signature',
    '--date=raw',
    '--format=%H%n%P%n%an%n%ae%n%ad%n%B',
    ...own,
  ])
  const rewritten = new Map<string, string>()
  for (const entry of log.split('\0').filter(Boolean)) {
    const [id = '', parents = '', name, email, date, ...lines] = entry.split('\n')
    const [message, before] = [lines.join('\n'), parents.split(' ').filter(Boolean)]
    if (defuseCommitMessage(message) === message && !before.some((parent) => rewritten.has(parent))) continue
    const args = [
      'commit-tree',
      '--no-gpg-sign',
      ...before.flatMap((parent) => ['-p', rewritten.get(parent) ?? parent]),
      `${id}^{tree}`,
    ]
    const env = {
      ...mirror.identity,
      GIT_AUTHOR_NAME: name || 'Unknown',
      GIT_AUTHOR_EMAIL: email,
      GIT_AUTHOR_DATE: date && `@${date}`,
    }
    rewritten.set(
      id,
      (await mirror.git(args, { env, input: Buffer.from(defuseCommitMessage(message)) })).trim(),
    )
  }
  return rewritten.get(clean) ?? clean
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
