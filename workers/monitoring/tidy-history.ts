import type { CheckpointManifest } from '../../shared/contracts/host-protocol.ts'
import type { Packet } from '../../shared/contracts/packet.ts'
import { commitTree } from '../../shared/git/merge.ts'
import type { Mirror } from '../../shared/git/mirror.ts'
import { listOutside } from '../../shared/lifecycle/evidence.ts'
import { clip, oneLine } from '../../shared/text/text.ts'
import { defuseCommitMessage } from '../forge/remote/safe-text.ts'

/** A rename is a deletion and an addition, so both of its paths count. */
const LIST_PATHS = ['diff-tree', '-r', '-z', '--name-only', '--no-renames', '--ignore-submodules=none']

/**
 * Gives the commit that stands for the work, with the same files as `head`. A branch's history is published too, so commits
 * that went outside the scope and were undone are squashed, and no message may close an issue or mention anybody.
 */
export async function tidyHistory(
  mirror: Mirror,
  { scope, task }: Packet,
  { start, head, conflicts }: CheckpointManifest,
  published: string | undefined,
): Promise<string> {
  const own = [head, `^${start}`, ...(published ? [`^${published}`] : [])]
  if (scope.write.length > 0) {
    const input = Buffer.from(await mirror.git(['rev-list', head, `^${start}`]))
    const touched = await mirror.git([...LIST_PATHS, '--stdin', '-m', '--root', '--no-commit-id'], { input })
    if (listOutside(scope, touched.split('\0').filter(Boolean), conflicts).length > 0)
      return commitTree(
        mirror,
        head,
        [start],
        defuseCommitMessage(clip(oneLine(task.title), 200)) || 'Untitled task',
      )
  }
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
  return rewritten.get(head) ?? head
}
