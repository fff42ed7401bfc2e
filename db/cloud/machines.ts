import { randomBytes } from 'node:crypto'
import { and, desc, eq, getTableColumns, gt, isNull, lt, max, or } from 'drizzle-orm'
import type { MachineView } from '../../shared/contracts/fleet.ts'
import type { Page, PageRequest } from '../../shared/contracts/http.ts'
import type { Failure } from '../../shared/contracts/receipts.ts'
import { sha256 } from '../../shared/digest.ts'
import { takeAdmissionTurn } from '../admission/take-turn.ts'
import type { Change } from '../change.ts'
import { callChore } from '../chores/chores.ts'
import { toPage } from '../page.ts'
import { dispatches, hosts, leases, type MachineRow, machines, stretches } from '../schema/index.ts'
import { type Db, only } from '../store.ts'
import { holdStretch, type Payer, readComputeCost, settleLastStretch } from './stretches.ts'

export type MachinePlan = Pick<MachineRow, 'pool' | 'zone' | 'needs'>

export const machineName = (id: string): string => `oxfleet-${id.replaceAll('-', '').slice(0, 20)}`

/** Reserves a VM's quota and holds its first stretch, or does neither. */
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
  const isPaid = (await holdStretch(change, machine, payer, dailyCostUsd)) === 'fits'
  if (isPaid) await callChore(change, 'machines', id)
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

/** The token in a VM's metadata lets it fetch the build and join, once. Its host is then given the other. */
export const machineToken = ({ id, secret }: MachineRow, use: 'join' | 'host'): string =>
  `ox${use === 'join' ? 'j' : 'm'}_${id}_${sha256(`${use} ${secret}`)}`

/** Those that hold quota, and those that have let go of it since `goneAfter`. */
export function listLiveMachines(db: Db, goneAfter?: Date) {
  return db
    .select({
      ...getTableColumns(machines),
      payingAccountId: stretches.accountId,
      used: db.$count(leases, and(eq(leases.machineId, machines.id), isNull(leases.releasedAt))),
    })
    .from(machines)
    .leftJoin(stretches, and(eq(stretches.machineId, machines.id), isNull(stretches.cost)))
    .where(or(isNull(machines.goneAt), goneAfter && gt(machines.goneAt, goneAfter)))
    .orderBy(machines.serial)
}
export type LiveMachine = Awaited<ReturnType<typeof listLiveMachines>>[number]

/** A machine with its host and leases. */
export async function readMachine(db: Db, id: string) {
  const machine = await getMachine(db, id)
  const onIt = eq(leases.machineId, id)
  const [[host], tenants, [last]] = await Promise.all([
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
  return { machine, host, tenants, lastUsedAt: last?.at ?? machine.createdAt }
}
export type MachineSituation = Awaited<ReturnType<typeof readMachine>>

/** From now on it gets no lease. The first cause stands. */
export async function retireMachine(change: Change, id: string, cause: Failure): Promise<void> {
  await takeAdmissionTurn(change)
  const isInUse = and(eq(machines.id, id), isNull(machines.retiring))
  const rows = await change.tx
    .update(machines)
    .set({ retiring: cause, retiringAt: change.now })
    .where(isInUse)
    .returning({ id: machines.id })
  if (rows.length > 0) await callChore(change, 'machines', id)
}

/** Google has no such VM, so its quota and what is left of its hold are free. */
export async function endMachine(change: Change, id: string): Promise<void> {
  await takeAdmissionTurn(change)
  const machine = await updateMachine(change, id, {
    state: 'gone',
    goneAt: change.now,
    operation: null,
    error: null,
  })
  await settleLastStretch(change, machine)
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
    ({ id, name, pool, zone, state, hostId, retiring, error, createdAt, goneAt }) => ({
      ...{ id, name, pool: pool.name, zone, state, hostId, retiring, error, ...costOf(id) },
      createdAt: createdAt.toISOString(),
      goneAt: goneAt?.toISOString() ?? null,
    }),
  )
}
