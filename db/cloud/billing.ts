import { and, eq, inArray, isNull, sql } from 'drizzle-orm'
import { BILLING_INTERVAL_MS, priceOf } from '../../shared/cloud/price.ts'
import { cloudOf } from '../../shared/cloud/traits.ts'
import { utcDate } from '../../shared/units/calendar.ts'
import { toNanos, toUsd } from '../../shared/units/money.ts'
import {
  type BillingIntervalRow,
  billingIntervals,
  budgetAccounts,
  type MachineRow,
  machines,
} from '../schema/index.ts'
import type { Change } from '../store/change.ts'
import type { Db } from '../store/store.ts'

export interface Payer {
  dispatchId: string
  accountId: string
}

export async function findOpenInterval(db: Db, machineId: string): Promise<BillingIntervalRow | undefined> {
  const [row] = await db
    .select()
    .from(billingIntervals)
    .where(and(eq(billingIntervals.machineId, machineId), isNull(billingIntervals.cost)))
  return row
}

const accountsOf = (interval: Pick<BillingIntervalRow, 'accountId' | 'dayId'> | undefined) =>
  interval ? [interval.accountId, interval.dayId] : []

const lockAccounts = (db: Db, ids: string[]) =>
  db
    .select()
    .from(budgetAccounts)
    .where(inArray(budgetAccounts.id, ids))
    .orderBy(budgetAccounts.id)
    .for('no key update')

/** How long a machine may go on running. */
export const paidMsOf = (open: BillingIntervalRow | undefined, now: Date): number =>
  (open?.from.getTime() ?? 0) + BILLING_INTERVAL_MS - now.getTime()

/** A machine stops itself when its paid time is over, so it costs more than was held only if it `isSeenRunning`. */
function costOf(machine: MachineRow, open: BillingIntervalRow, now: Date, isSeenRunning = false): number {
  const ms = billedUntil(machine, now).getTime() - open.from.getTime()
  return priceOf(machine.pool.usdPerHour, isSeenRunning ? ms : Math.min(ms, BILLING_INTERVAL_MS))
}

const billedUntil = ({ createdAt, pool }: MachineRow, now: Date): Date =>
  new Date(Math.max(now.getTime(), createdAt.getTime() + cloudOf(pool).minimumMs))

async function settle(db: Db, interval: BillingIntervalRow, cost: number): Promise<void> {
  const { reserved, spent } = budgetAccounts
  await db.update(billingIntervals).set({ cost }).where(eq(billingIntervals.serial, interval.serial))
  await db
    .update(budgetAccounts)
    .set({ reserved: sql`${reserved} - ${interval.held}`, spent: sql`${spent} + ${cost}` })
    .where(inArray(budgetAccounts.id, accountsOf(interval)))
}

/**
 * Settles a machine's time so far and holds its next interval on `payer`, or does neither. `wait` means that only model
 * requests' holds are in the way. A machine that runs on unpaid `isOwed` its time, whatever the ceilings are. The caller has the admission turn.
 */
export async function holdInterval(
  { tx, now }: Change,
  machine: MachineRow,
  payer: Payer,
  dailyCostUsd: number,
  { isOwed = false } = {},
): Promise<'fits' | 'wait' | 'ceiling'> {
  const day = { id: utcDate(now.getTime()), ceiling: toNanos(dailyCostUsd) }
  await tx.insert(budgetAccounts).values(day).onConflictDoNothing()
  const open = await findOpenInterval(tx, machine.id)
  const next = {
    ...{ machineId: machine.id, dispatchId: payer.dispatchId, accountId: payer.accountId, dayId: day.id },
    from: open ? billedUntil(machine, now) : machine.createdAt,
    held: priceOf(machine.pool.usdPerHour, BILLING_INTERVAL_MS),
  }
  const cost = open ? costOf(machine, open, now, isOwed) : 0
  const accounts = (await lockAccounts(tx, [...accountsOf(open), ...accountsOf(next)]))
    .filter(({ id }) => accountsOf(next).includes(id))
    .map(({ id, ceiling, spent, reserved, held }) => {
      const refund = open && accountsOf(open).includes(id) ? open.held - cost : 0
      return { held, left: (id === day.id ? day.ceiling : ceiling) - spent - reserved + refund - next.held }
    })
  const isOptional = next.held > 0 && !isOwed
  if (isOptional && accounts.some(({ left }) => left < 0)) return 'ceiling'
  if (isOptional && accounts.some(({ left, held }) => left < held)) return 'wait'

  if (open) await settle(tx, open, cost)
  await tx.insert(billingIntervals).values(next)
  await tx
    .update(budgetAccounts)
    .set({ reserved: sql`${budgetAccounts.reserved} + ${next.held}` })
    .where(inArray(budgetAccounts.id, accountsOf(next)))
  return 'fits'
}

/** For a machine that began to cost money later than it was planned. */
export async function billFrom({ tx }: Change, machineId: string, from: Date): Promise<void> {
  await tx.update(machines).set({ createdAt: from }).where(eq(machines.id, machineId))
  await tx
    .update(billingIntervals)
    .set({ from })
    .where(and(eq(billingIntervals.machineId, machineId), isNull(billingIntervals.cost)))
}

/** A machine that was never made costs nothing. */
export async function settleLastInterval({ tx, now }: Change, machine: MachineRow): Promise<void> {
  const open = await findOpenInterval(tx, machine.id)
  if (!open) return
  await lockAccounts(tx, accountsOf(open))
  await settle(tx, open, machine.confirmedAt ? costOf(machine, open, now) : 0)
}

/** What the machines of each dispatch, or the intervals of each machine, have cost and have on hold. */
export async function readComputeCost(db: Db, by: 'dispatchId' | 'machineId', ids: string[]) {
  const rows = await db
    .select({
      id: billingIntervals[by],
      cost: sql`coalesce(sum(${billingIntervals.cost}), 0)`.mapWith(Number),
      held: sql`coalesce(sum(${billingIntervals.held}) filter (where ${billingIntervals.cost} is null), 0)`.mapWith(
        Number,
      ),
    })
    .from(billingIntervals)
    .where(inArray(billingIntervals[by], ids))
    .groupBy(billingIntervals[by])
  return (id: string) => {
    const { cost = 0, held = 0 } = rows.find((row) => row.id === id) ?? {}
    return { costUsd: toUsd(cost), heldUsd: toUsd(held) }
  }
}
