import { eq } from 'drizzle-orm'
import { snapshot } from '../../shared/contracts/chat.ts'
import { getBlob } from '../blobs/blobs.ts'
import { findCheckpoint } from '../blobs/restore-work.ts'
import { getChildRow, getTask } from '../dispatches/read-children.ts'
import { getDispatchRow } from '../dispatches/read-dispatches.ts'
import { readSteering } from '../dispatches/steer.ts'
import { checkpoints, children, dependencies, type LeaseRow } from '../schema/index.ts'
import type { Db } from '../store.ts'

/** All that a lease's holder is told. Only its messages can change between the grant and the holder's first report. */
export async function readPacket(db: Db, lease: LeaseRow) {
  const [dispatch, child, task, checkpoint, steeringOf, needs] = await Promise.all([
    getDispatchRow(db, lease.dispatchId),
    getChildRow(db, lease.childId),
    getTask(db, lease.childId),
    findCheckpoint(db, lease.childId),
    readSteering(db, [lease.childId]),
    db
      .select({
        taskId: children.taskId,
        title: children.title,
        result: children.result,
        work: checkpoints.manifest,
      })
      .from(dependencies)
      .innerJoin(children, eq(children.id, dependencies.dependsOnId))
      .innerJoin(checkpoints, eq(checkpoints.childId, children.id))
      .where(eq(dependencies.childId, lease.childId))
      .orderBy(children.position),
  ])
  const frozen = snapshot.parse(JSON.parse(String(await getBlob(db, dispatch.snapshotDigest))))
  return {
    lease,
    dispatch,
    baseCommit: child.baseCommit ?? dispatch.baseCommit,
    task,
    checkpoint,
    dependencies: needs,
    snapshot: frozen,
    feedback: child.feedback,
    messages: steeringOf(lease.childId),
  }
}
export type Packet = Awaited<ReturnType<typeof readPacket>>
