import { and, eq, getTableColumns, gt, isNull, sql } from 'drizzle-orm'
import type { ComputerState } from '../../shared/contracts/computer.ts'
import type { LeaseView } from '../../shared/contracts/fleet.ts'
import type { StopReason } from '../../shared/contracts/host-protocol.ts'
import type { Page, PageRequest } from '../../shared/contracts/http.ts'
import type { WireName } from '../../shared/contracts/wires.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { attempts, children, computers, dispatches, type LeaseRow, leases } from '../schema/index.ts'
import { type Change, change } from '../store/change.ts'
import { compile, ID } from '../store/prepare.ts'
import { getLease } from '../store/rows.ts'
import { toPage } from '../store/sql.ts'
import type { Db, Store } from '../store/store.ts'

const selectHolder = compile((db) =>
  db
    .select({
      lease: leases,
      accountId: dispatches.accountId,
      rootId: dispatches.rootId,
      capAccountId: children.capAccountId,
      taskId: children.taskId,
      profile: children.profile,
      model: leases.model,
      lanes: children.lanes,
      terms: children.terms,
    })
    .from(leases)
    .innerJoin(dispatches, eq(dispatches.id, leases.dispatchId))
    .innerJoin(children, eq(children.id, leases.childId))
    .where(eq(leases.id, ID)),
)

/** What the gateway needs to know about the lease that a key names. */
export const findKeyHolder = async (db: Db, leaseId: string) => (await selectHolder(db, leaseId)).at(0)

export const isCurrent = (lease: LeaseRow, generation: number): boolean =>
  lease.state === 'granted' && lease.generation === generation

export const staleGeneration = (generation: number) =>
  new OxfleetError('stale_generation', `The lease of generation ${generation} is no longer current.`)

/** A change that only the holder of a current lease may make. */
export const whileCurrent = (
  store: Store,
  caller: LeaseRow,
  work: (change: Change, lease: LeaseRow) => Promise<unknown>,
) =>
  change(store, [caller.conversationId], async (change) => {
    const lease = await getLease(change.tx, caller.id)
    if (!isCurrent(lease, caller.generation)) throw staleGeneration(caller.generation)
    await work(change, lease)
  })

export async function listLiveLeases(db: Db, page: PageRequest): Promise<Page<LeaseView>> {
  const rows = await db
    .select({ ...getTableColumns(leases), taskId: children.taskId })
    .from(leases)
    .innerJoin(children, eq(children.id, leases.childId))
    .where(and(isNull(leases.releasedAt), gt(leases.serial, page.cursor ?? 0)))
    .orderBy(leases.serial)
    .limit(page.limit + 1)
  return toPage(
    rows,
    page,
    ({ serial }) => serial,
    ({ id, dispatchId, childId, taskId, generation, state, pool, hostId, peer, createdAt }) => ({
      ...{ id, dispatchId, childId, taskId, generation, state, pool, hostId, peer },
      createdAt: createdAt.toISOString(),
    }),
  )
}

export function recordLease(change: Change, lease: LeaseRow): void {
  const { id, generation, state, hostId, peer, stopReason } = lease
  change.record(lease, { type: 'lease.changed', data: { id, generation, state, hostId, peer, stopReason } })
}

export async function setComputer({ tx }: Change, childId: string, state: ComputerState): Promise<void> {
  await tx.update(computers).set({ state }).where(eq(computers.childId, childId))
}

type LeaseChange = Partial<
  Pick<LeaseRow, 'state' | 'hostId' | 'stopReason' | 'releasedAt' | 'peer' | 'expiresAt'> & StopDetails
>

/** Writes the change and its event, and tells the lease's host. */
export async function updateLease(change: Change, lease: LeaseRow, patch: LeaseChange): Promise<void> {
  const updated = { ...lease, ...patch }
  await change.tx.update(leases).set(patch).where(eq(leases.id, lease.id))
  recordLease(change, updated)
  if (updated.hostId) change.alertHost(updated.hostId)
}

export type StopDetails = Partial<Pick<LeaseRow, 'stopMessage' | 'refused' | 'refusedUntil'>>

export async function askToStop(
  change: Change,
  lease: LeaseRow,
  stopReason: StopReason,
  details: StopDetails = {},
): Promise<void> {
  if (lease.state === 'granted' && lease.stopReason === null)
    await updateLease(change, lease, { stopReason, ...details })
}

/** The format in which the lease's child goes on. A lease that has been succeeded has no say. */
export async function setWire({ tx }: Change, { id, childId }: LeaseRow, wire: WireName): Promise<void> {
  await tx
    .update(children)
    .set({ wire })
    .where(and(eq(children.id, childId), eq(children.leaseId, id)))
}

/** Frees the lease's capacity and fences its holder. The child's job then decides what comes next. */
export async function releaseLease(
  change: Change,
  lease: LeaseRow,
  stopReason = lease.stopReason,
): Promise<void> {
  await updateLease(change, lease, { state: 'released', releasedAt: change.now, stopReason })
  const ranMs = sql`${attempts.ranMs} + ${Math.max(0, change.now.getTime() - lease.createdAt.getTime())}`
  await change.tx.update(attempts).set({ ranMs }).where(eq(attempts.id, lease.attemptId))
  await setComputer(change, lease.childId, stopReason === 'host_lost' ? 'failed' : 'cold')
  await change.tx.update(children).set({ wakeAt: change.now }).where(eq(children.id, lease.childId))
  change.wake({ queue: 'children', id: lease.childId })
  change.wake({ queue: 'admission' })
}
