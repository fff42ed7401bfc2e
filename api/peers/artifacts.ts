import { findCheckpoint, restoreWork } from '../../db/checkpoints/restore-work.ts'
import { findAttempt } from '../../db/leases/attempts.ts'
import type { TokenRow } from '../../db/schema/index.ts'
import { getChildRow } from '../../db/store/rows.ts'
import { OxfleetError, succeeds } from '../../shared/errors/errors.ts'
import type { ApiContext } from '../http/context.ts'
import { getCoordinated } from './access.ts'

/** A mirror, and the git command that prints the artifact's diff from it. */
export async function openArtifact(api: ApiContext, peer: TokenRow | undefined, token: string) {
  const {
    store: { db },
    mirrors,
  } = api
  const [, attemptId] = /^art_([0-9a-f]{32})$/.exec(token) ?? []
  const attempt = attemptId ? await findAttempt(db, attemptId) : undefined
  const checkpoint = attempt && (await findCheckpoint(db, attempt.childId))
  if (!attempt?.span || !checkpoint) throw new OxfleetError('not_found', 'No evidence has this artifact.')
  await getCoordinated(api, peer, (await getChildRow(db, attempt.childId)).dispatchId, 'read')
  const mirror = await restoreWork(db, mirrors, checkpoint)
  if (!(await succeeds(mirror.git(['cat-file', '-e', attempt.span[1]])))) {
    throw new OxfleetError('artifact_gone', 'A later attempt has replaced this work.')
  }
  return { mirror, args: ['diff-tree', '--patch', '--find-renames', ...attempt.span] }
}
