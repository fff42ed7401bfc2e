import { restoreWork } from '../../db/checkpoints/restore-work.ts'
import type { CheckpointRow, ChildRow, LeaseRow } from '../../db/schema/index.ts'
import type { AlreadyDone } from '../../shared/contracts/delegation.ts'
import { isWriting } from '../../shared/contracts/dispatch-request.ts'
import { hasCode, messageOf } from '../../shared/errors/errors.ts'
import { findMarkers } from '../../shared/git/merge.ts'
import type { Mirror } from '../../shared/git/mirror.ts'
import { packFiles } from '../../shared/git/pack-files.ts'
import { describeOutside, listOutside } from '../../shared/lifecycle/evidence.ts'
import type { WorkerContext } from '../jobs/context.ts'
import { listNewMarkers } from './find-concerns.ts'
import { findUnpublishable, listChanges } from './find-unpublishable.ts'
import type { Inspection } from './judge.ts'
import { readChange } from './read-change.ts'
import { tidyHistory } from './tidy-history.ts'

/** How long a repository that cannot be reached may delay a verdict. */
const GIT_PATIENCE_MS = 60_000

/** Reads a finished checkpoint with the control plane's own git. `published` is the commit of the work that this goes on from. */
export async function inspectWork(
  { store, mirrors }: WorkerContext,
  { child, lease, published }: { child: ChildRow; lease: LeaseRow; published: CheckpointRow | undefined },
  checkpoint: CheckpointRow | undefined,
): Promise<Inspection | undefined> {
  if (!checkpoint || checkpoint.manifest.summary === null) return undefined
  const { manifest } = checkpoint
  const { start, head, summary, conflicts = [] } = checkpoint.manifest
  const { packet } = lease
  try {
    const mirror = await restoreWork(store.db, mirrors, checkpoint)
    if (published) await restoreWork(store.db, mirrors, published)
    const earlier = published?.manifest.head
    const [unresolved, dropped, changes, files, trees] = await Promise.all([
      findMarkers(mirror, head, conflicts),
      mirror.git(['rev-list', '-1', start, `^${head}`]),
      listChanges(mirror, start, head),
      readChange(mirror, start, head),
      mirror.git(['rev-parse', `${head}^{tree}`, `${earlier ?? start}^{tree}`]),
    ])
    if (dropped) return { problem: 'its commits do not build on the commit that it started from' }
    const [tree = '', earlierTree] = trees.split('\n')
    const changesFiles = changes.length > 0 && tree !== earlierTree
    const isWriter = isWriting(child.terms)
    const outside =
      packet && isWriter
        ? listOutside(
            packet.scope,
            files.map(({ path }) => path),
            conflicts,
          )
        : []
    const violation =
      outside.length > 0
        ? describeOutside(outside, start)
        : await findUnpublishable(mirror, manifest, changes)
    const { head: commit, start: began } =
      packet && isWriter && changesFiles && !violation
        ? await tidyHistory(mirror, packet, manifest, earlier)
        : manifest
    const claim = isWriter && !changesFiles ? child.alreadyDone : null
    return {
      ...{ commit, tree, files, summary, changesFiles, violation },
      rewritten:
        packet && commit !== head
          ? { files: await packFiles(mirror, packet.state.baseCommit, commit), start: began }
          : undefined,
      unresolved: [...new Set([...unresolved, ...listNewMarkers(files)])],
      alreadyDone: claim ? await checkCitations(mirror, head, claim) : undefined,
    }
  } catch (error) {
    const waitedMs = Date.now() - (lease.releasedAt?.getTime() ?? 0)
    if (!hasCode(error, 'git_failed') || waitedMs < GIT_PATIENCE_MS) throw error
    return { problem: messageOf(error) }
  }
}

async function checkCitations(mirror: Mirror, commit: string, { evidence, files }: AlreadyDone) {
  const entries = (await mirror.git(['ls-tree', '-r', '-t', '-z', commit]))
    .split('\0')
    .map((entry) => entry.split(/\t(.*)/s))
  const isThere = (name: string) =>
    entries.some(
      ([kind, path]) => path === name || (kind?.startsWith('160000') && name.startsWith(`${path}/`)),
    )
  const missing = files.filter(
    (file) => !isThere(file.replace(/:[\d-]+$/, '').replace(/^(\.|\/workspace)\/|\/$/g, '')),
  )
  return { evidence: `${evidence}\n\nSee ${files.join(', ')}`, missing }
}
