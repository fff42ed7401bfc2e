import { randomBytes } from 'node:crypto'
import { and, desc, eq, getTableColumns, gt, isNull, lt, max, or, sql } from 'drizzle-orm'
import type { MachinePlan } from '../../shared/admission/snapshot.ts'
import type { MachineView } from '../../shared/contracts/fleet.ts'
import type { Page, PageRequest } from '../../shared/contracts/http.ts'
import type { Failure } from '../../shared/contracts/receipts.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { sha256 } from '../../shared/runtime/digest.ts'
import {
  billingIntervals,
  children,
  dispatches,
  type HostRow,
  hosts,
  leases,
  type MachineRow,
  machines,
} from '../schema/index.ts'
import type { Change } from '../store/change.ts'
import { change, takeAdmissionTurn } from '../store/change.ts'
import { only, toPage } from '../store/sql.ts'
import type { Db, Store } from '../store/store.ts'
import { requestSync } from '../sync-jobs/sync-jobs.ts'
import { holdInterval, type Payer, readComputeCost, settleLastInterval } from './billing.ts'
import { unblockRegion } from './regions.ts'

export const machineName = (id: string): string => `oxfleet-${id.replaceAll('-', '').slice(0, 20)}`

/** Reserves a machine's quota and holds its first billing interval, or does neither. */
export async function planMachine(
  change: Change,
  id: string,
  plan: MachinePlan,
  payer: Payer,
  dailyCostUsd: number,
): Promise<boolean> {
  const row = {
    id,
    name: machineName(id),
    state: 'planned' as const,
    secret: randomBytes(24).toString('hex'),
    createdAt: change.now,
  }
  const machine = only(
    await change.tx
      .insert(machines)
      .values({ ...row, ...plan })
      .returning(),
  )
  const isPaid = (await holdInterval(change, machine, payer, dailyCostUsd)) === 'fits'
  if (isPaid) await requestSync(change, 'machines', id)
  else await change.tx.delete(machines).where(eq(machines.id, id))
  return isPaid
}

export async function findMachine(db: Db, id: string): Promise<MachineRow | undefined> {
  const [row] = await db.select().from(machines).where(eq(machines.id, id))
  return row
}

export const getMachine = async (db: Db, id: string): Promise<MachineRow> =>
  only(await db.select().from(machines).where(eq(machines.id, id)))

export const updateMachine = async (
  { tx }: Change,
  id: string,
  patch: Partial<MachineRow>,
): Promise<MachineRow> => only(await tx.update(machines).set(patch).where(eq(machines.id, id)).returning())

/** A machine joins once with the first, and its host is then given the other. */
export const machineToken = ({ id, secret }: MachineRow, use: 'join' | 'host'): string =>
  `ox${use === 'join' ? 'j' : 'm'}_${id}_${sha256(`${use} ${secret}`)}`

/** Those that hold quota, and those that have let go of it since `goneAfter`. */
export function listLiveMachines(db: Db, goneAfter?: Date) {
  return db
    .select({
      ...getTableColumns(machines),
      payingAccountId: billingIntervals.accountId,
      used: db.$count(leases, and(eq(leases.machineId, machines.id), isNull(leases.releasedAt))),
    })
    .from(machines)
    .leftJoin(
      billingIntervals,
      and(eq(billingIntervals.machineId, machines.id), isNull(billingIntervals.cost)),
    )
    .where(or(isNull(machines.goneAt), goneAfter && gt(machines.goneAt, goneAfter)))
    .orderBy(machines.serial)
}
/** A machine with its host and leases. */
export async function readMachine(db: Db, id: string) {
  const machine = await getMachine(db, id)
  const onIt = eq(leases.machineId, id)
  const [[host], liveLeases, [last]] = await Promise.all([
    machine.hostId ? db.select().from(hosts).where(eq(hosts.id, machine.hostId)) : [],
    db
      .select({ ...getTableColumns(leases), accountId: dispatches.accountId, sandbox: dispatches.sandbox })
      .from(leases)
      .innerJoin(dispatches, eq(dispatches.id, leases.dispatchId))
      .where(and(onIt, isNull(leases.releasedAt)))
      .orderBy(leases.serial),
    db
      .select({ at: max(leases.releasedAt) })
      .from(leases)
      .where(onIt),
  ])
  return { machine, host, liveLeases, lastUsedAt: last?.at ?? machine.createdAt }
}
export type MachineSituation = Awaited<ReturnType<typeof readMachine>>

/** Whether a child waits for a host. It shows only one pool's reason, so which pools it could use is not asked. */
export async function isHostAwaited(db: Db): Promise<boolean> {
  // Postgres's JSON operators refuse a document with a NUL anywhere in it.
  const lacksHost = sql`${children.blockedBy}::text ~ '"code":"(cloud_|quota_unknown)|"resource":"host_'`
  const found = await db
    .select({ id: children.id })
    .from(children)
    .where(and(sql`${children.state} in ('queued', 'quota-blocked')`, lacksHost))
    .limit(1)
  return found.length > 0
}

/** From now on it gets no lease. The first cause stands. */
export async function retireMachine(change: Change, id: string, cause: Failure): Promise<void> {
  await takeAdmissionTurn(change)
  const isInUse = and(eq(machines.id, id), isNull(machines.retiring))
  const rows = await change.tx
    .update(machines)
    .set({ retiring: cause, retiringAt: change.now })
    .where(isInUse)
    .returning({ id: machines.id })
  if (rows.length > 0) await requestSync(change, 'machines', id)
}

/** The cloud has no such machine, so its quota and what is left of its hold are free. */
export async function endMachine(change: Change, id: string): Promise<void> {
  await takeAdmissionTurn(change)
  const machine = await updateMachine(change, id, {
    state: 'gone',
    goneAt: change.now,
    operation: null,
    error: null,
  })
  await settleLastInterval(change, machine)
  if (machine.hostId) await change.tx.update(hosts).set({ state: 'gone' }).where(eq(hosts.id, machine.hostId))
  change.wake({ queue: 'admission' })
}

/** Newest first. */
export async function listMachines(
  db: Db,
  query: PageRequest & { all?: boolean },
): Promise<Page<MachineView>> {
  const rows = await db
    .select()
    .from(machines)
    .where(
      and(
        query.all ? undefined : isNull(machines.goneAt),
        query.cursor === undefined ? undefined : lt(machines.serial, query.cursor),
      ),
    )
    .orderBy(desc(machines.serial))
    .limit(query.limit + 1)
  const costOf = await readComputeCost(
    db,
    'machineId',
    rows.map(({ id }) => id),
  )
  return toPage(
    rows,
    query,
    ({ serial }) => serial,
    ({ id, name, pool, zone, state, hostId, stall, retiring, error, createdAt, goneAt }) => ({
      ...{ id, name, pool: pool.name, zone, state, hostId, retiring, error, ...costOf(id) },
      stall: stall && { code: stall.code, message: stall.message },
      createdAt: createdAt.toISOString(),
      goneAt: goneAt?.toISOString() ?? null,
    }),
  )
}

export const tokenSpent = () => new OxfleetError('token_revoked', "This machine's join token has been used.")

/** Spends a machine's join token. The same host may ask again, in case the answer was lost. */
export function joinMachine(
  store: Store,
  id: string,
  host: Pick<HostRow, 'id' | 'sandboxProblem' | 'capabilities'>,
) {
  return change(store, [], async (change) => {
    await takeAdmissionTurn(change)
    const machine = await getMachine(change.tx, id)
    if (machine.hostId === host.id) return machine
    if (machine.hostId) throw tokenSpent()
    const { name, pool } = machine
    await change.tx
      .insert(hosts)
      .values({ ...host, name, pool: pool.name, slots: pool.slots, state: 'ready', credentialId: id })
    if (!host.sandboxProblem) await unblockRegion(change, machine)
    await requestSync(change, 'machines', id)
    change.wake({ queue: 'admission' })
    return updateMachine(change, id, { hostId: host.id, stall: null })
  })
}
