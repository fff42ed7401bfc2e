import { getBlob } from '../../db/checkpoints/blobs.ts'
import { findCheckpoint, restoreWork } from '../../db/checkpoints/restore-work.ts'
import { staleGeneration } from '../../db/leases/leases.ts'
import { isHeld } from '../../db/leases/peer-leases.ts'
import { returnWork, storeUpload } from '../../db/lifecycle/peer-work.ts'
import type { LeaseRow } from '../../db/schema/index.ts'
import type { PeerResult } from '../../shared/contracts/peers.ts'
import { hasCode, invalidFields, messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import { contains } from '../../shared/git/merge.ts'
import { packFiles } from '../../shared/git/pack-files.ts'
import { digestOfJson, sha256 } from '../../shared/runtime/digest.ts'
import type { ApiContext } from '../http/context.ts'

const tokenOf = ({ secret }: LeaseRow, upload: string): string =>
  `art_${sha256(secret + upload).slice(0, 32)}`

/** Gives the token by which this lease's result may name the bundle. */
export async function takeUpload({ store }: ApiContext, lease: LeaseRow, content: Buffer): Promise<string> {
  if (!/^# v[23] git bundle\n/.test(content.toString('latin1', 0, 20))) {
    throw new OxfleetError('invalid_artifact', 'The body is not a git bundle. Is the work committed?')
  }
  return tokenOf(lease, await storeUpload(store, lease, content))
}

/** A result that cannot be read is refused, and the lease goes on. Any other ends the lease, and is judged. */
export async function takeResult(
  { store, mirrors }: ApiContext,
  lease: LeaseRow,
  result: PeerResult,
): Promise<void> {
  const digest = digestOfJson(result)
  if (lease.returned === digest) return
  const { packet, upload } = lease
  const checkpoint = await findCheckpoint(store.db, lease.childId)
  if (!isHeld(lease, new Date()) || !packet || !checkpoint) throw staleGeneration(lease.generation)
  const { artifact, commit, summary, ...binding } = result
  const { start } = checkpoint.manifest
  const refuse = (field: string, message: string) => invalidFields('invalid_artifact', [{ field, message }])
  const blame = (field: string, message: string) => (error: unknown) =>
    Promise.reject(hasCode(error, 'git_failed') ? refuse(field, `${message}: ${messageOf(error)}`) : error)
  if (!commit && (artifact || packet.expectedOutput === 'commit')) throw refuse('commit', 'is required')

  const mirror = await restoreWork(store.db, mirrors, checkpoint)
  if (artifact) {
    if (!upload || artifact !== tokenOf(lease, upload))
      throw refuse('artifact', "is not the token of this lease's last upload")
    await mirror
      .unbundle(upload, (digest) => getBlob(store.db, digest))
      .catch(blame('artifact', `is not a whole bundle on top of ${start}`))
  }
  const named = await mirror
    .git(['rev-parse', '--verify', `${commit ?? start}^{commit}`])
    .catch(blame('commit', 'is not in the artifact'))
  const head = named.trim()
  if (!(await contains(mirror, head, start))) throw refuse('commit', `does not descend from ${start}`)
  const workedMs = Date.now() - lease.createdAt.getTime()
  const manifest = { ...checkpoint.manifest, attemptId: lease.attemptId, summary, workedMs }
  await returnWork(store, lease, {
    digest,
    binding,
    manifest,
    files: await packFiles(mirror, packet.state.baseCommit, head),
  })
}
