import { findCheckpoint, restoreWork } from '../../db/blobs/restore-work.ts'
import { getChildRow } from '../../db/dispatches/read-children.ts'
import { getDispatchRow } from '../../db/dispatches/read-dispatches.ts'
import { claimIntent, INTENT_MS, renewIntent } from '../../db/publications/intents.ts'
import {
  findPublication,
  type PublicationTry,
  settlePublication,
} from '../../db/publications/publications.ts'
import { consume } from '../../db/redis/consume.ts'
import { messageOf, OxfleetError } from '../../shared/errors.ts'
import { warnOf } from '../../shared/log.ts'
import { every, type Stoppable } from '../../shared/timing.ts'
import type { WorkerContext } from '../worker-context.ts'
import { pushBranch } from './push-branch.ts'

/** The waits between tries. A remote that answers "no" gets only the first. */
const RETRY_MS = [1000, 5000, 15_000, 60_000, 240_000]
const REFUSAL = /\[(remote )?rejected\]|already exists/

export function startForge(context: WorkerContext): Stoppable[] {
  const { store, log } = context
  return [consume(store.queues, 'forge', { concurrency: 4, log }, (job) => publish(context, job.data.id))]
}

async function publish({ store, mirrors, log }: WorkerContext, childId: string): Promise<void> {
  const { db } = store
  const [child, publication, head] = await Promise.all([
    getChildRow(db, childId),
    findPublication(db, childId),
    findCheckpoint(db, childId),
  ])
  if (publication?.state !== 'pending' || !child.result?.branch || !head) return
  const { branch, commit } = child.result
  const dispatch = await getDispatchRow(db, child.dispatchId)
  const intent = await claimIntent(db, `push ${childId}`, { branch, commit })
  if (!intent) return

  const renewal = every(
    INTENT_MS / 4,
    () => renewIntent(db, intent),
    warnOf(log, 'an intent could not be renewed'),
  )
  const ended = await restoreWork(db, mirrors, dispatch, head.manifest)
    .then((mirror) => pushBranch(mirror, dispatch.repository, branch, commit))
    .then(
      (): PublicationTry => ({ state: 'published' }),
      (error) => afterFailure(error, publication.failures),
    )
    .finally(renewal.stop)
  await settlePublication(store, child, intent, ended)
}

function afterFailure(cause: unknown, earlierFailures: number): PublicationTry {
  // Trouble of our own, such as Postgres being away, uses up no try.
  if (!(cause instanceof OxfleetError)) throw cause
  const error = { code: 'push_failed', message: messageOf(cause) }
  const failures = earlierFailures + 1
  const waitMs = REFUSAL.test(error.message) && earlierFailures > 0 ? undefined : RETRY_MS[earlierFailures]
  if (waitMs === undefined) return { state: 'failed', error, failures }
  return { state: 'pending', error, failures, wakeAt: new Date(Date.now() + waitMs) }
}
