import { billFrom } from '../../../db/cloud/billing.ts'
import {
  getMachine,
  isHostAwaited,
  type MachineSituation,
  updateMachine,
} from '../../../db/cloud/machines.ts'
import { isGivenUp } from '../../../db/cloud/regions.ts'
import { takeAdmissionTurn } from '../../../db/store/change.ts'
import type { Run } from '../../jobs/sync-job.ts'
import type { Sighting } from '../pools/contract/driver.ts'
import { clearOut, toBlocker } from './retire.ts'

/**
 * Stores what is seen of a machine that has not joined. One that is stalled lets its children go, so that they can take any
 * slot that comes free. It stays for as long as any child waits for a host, since an autoscaler brings a node only for a Pod that is there.
 */
export async function noteStart(
  run: Run,
  { machine, liveLeases }: MachineSituation,
  { isBilled, stall: cause, joinDigest }: Sighting,
): Promise<void> {
  const { id, pool, confirmedAt } = machine
  const { db } = run.store
  const givenUpAt = new Date((confirmedAt?.getTime() ?? 0) + pool.joinSeconds * 1000)
  const stall = cause && {
    ...toBlocker(machine, cause),
    retryAt: (await isGivenUp(db, machine)) ? null : givenUpAt.toISOString(),
  }
  const isWaitedFor = (stall || machine.awaitedAt) && (liveLeases.length > 0 || (await isHostAwaited(db)))
  await run.change(null, async (change) => {
    await takeAdmissionTurn(change)
    if ((await getMachine(change.tx, id)).hostId) return
    if (!isBilled) await billFrom(change, id, change.now)
    await updateMachine(change, id, {
      stall: stall ?? null,
      error: null,
      joinDigest: machine.joinDigest ?? joinDigest,
      ...(isWaitedFor && { awaitedAt: change.now }),
    })
    if (stall?.message !== machine.stall?.message) change.wake({ queue: 'admission' })
  })
  if (stall) await clearOut(run, id, stall)
}
