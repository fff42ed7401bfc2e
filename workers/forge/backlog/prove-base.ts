import { beginProof } from '../../../db/dispatches/backlog-work.ts'
import { findProof, updateBacklog } from '../../../db/forges/backlogs.ts'
import type { BacklogRow, DispatchRow } from '../../../db/schema/index.ts'
import { isFinal } from '../../../shared/contracts/phases.ts'
import { type Blocker, blockedBy } from '../../../shared/contracts/receipts.ts'
import type { Run } from '../../jobs/sync-job.ts'

const PROVING = 'It first checks that setup and validation pass on the base commit.'

const describeWait = (why: Blocker | null | undefined): Blocker =>
  why
    ? { ...why, message: `${PROVING} ${why.message}` }
    : blockedBy('dependency_not_ready', PROVING, { resource: 'proof' })

/** Whether issues may be taken. A base that fails ends the backlog before the forge has been told anything. */
export async function proveBase(
  run: Run,
  dispatch: DispatchRow,
  { prove, defaults }: BacklogRow,
): Promise<boolean> {
  if (!prove || defaults.setup.length + defaults.validate.length === 0) return true
  const proof = await findProof(run.store.db, dispatch.id)
  if (proof?.state === 'completed') return true
  await run.change(dispatch, async (change) => {
    if (proof && isFinal(proof.state)) {
      const cause = proof.error ? `${proof.error.code}: ${proof.error.message}` : 'The check was cancelled.'
      const isBroken = proof.error?.code === 'setup_failed' || proof.error?.code === 'validation_failed'
      const [code, what] = isBroken
        ? (['base_broken', 'does not pass by itself'] as const)
        : (['base_unchecked', 'could not be checked'] as const)
      const message = `The base commit ${dispatch.baseCommit.slice(0, 10)} ${what}. ${cause}`
      await updateBacklog(change, dispatch, { isOpen: false, error: { code, message } })
    } else if (
      (await updateBacklog(change, dispatch, { blockedBy: describeWait(proof?.blockedBy) })) &&
      !proof
    ) {
      await beginProof(change, dispatch.id, defaults)
    }
  })
  return false
}
