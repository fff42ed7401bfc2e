import { and, desc, eq, lt, sql } from 'drizzle-orm'
import { type Allowance, waitForWrite } from '../../shared/forges/transport/allowance.ts'
import { forgePauses, forgeWrites } from '../schema/index.ts'
import { only, span } from '../store/sql.ts'
import type { Db } from '../store/store.ts'

const NOW = sql`clock_timestamp()`
const fromNow = (ms: number) => sql`${NOW} + ${span(ms)}`

/** By Postgres's clock, which all workers share. */
export const storedAllowance = (db: Db): Allowance => ({
  async findPause(forge) {
    const ms = sql`extract(epoch from ${forgePauses.until} - ${NOW}) * 1000`.mapWith(Number)
    const [row] = await db.select({ ms }).from(forgePauses).where(eq(forgePauses.forge, forge))
    return Math.max(0, row?.ms ?? 0)
  },

  async pause(forge, ms) {
    await db
      .insert(forgePauses)
      .values({ forge, until: fromNow(ms) })
      .onConflictDoUpdate({
        target: forgePauses.forge,
        set: { until: sql`greatest(${forgePauses.until}, excluded.until)` },
      })
  },

  async takeWrite(forge, limits) {
    if (limits.length === 0) return { done: async () => {} }
    return db.transaction(async (tx) => {
      await tx.execute(sql`select pg_advisory_xact_lock(hashtext(${`oxfleet writes ${forge}`}))`)
      const here = eq(forgeWrites.forge, forge)
      const longestMs = Math.max(...limits.map(({ seconds }) => seconds * 1000))
      await tx.delete(forgeWrites).where(and(here, lt(forgeWrites.at, fromNow(-longestMs))))
      const ms = sql`extract(epoch from ${NOW} - ${forgeWrites.at}) * 1000`.mapWith(Number)
      const ages = await tx.select({ ms }).from(forgeWrites).where(here).orderBy(desc(forgeWrites.at))
      const waitMs = waitForWrite(
        ages.map(({ ms }) => ms),
        limits,
      )
      if (waitMs > 0) return waitMs
      const { serial } = only(await tx.insert(forgeWrites).values({ forge, at: NOW }).returning())
      return {
        // The forge counted it at some time before its end, so counting it from the end errs on the safe side.
        async done() {
          await db.update(forgeWrites).set({ at: NOW }).where(eq(forgeWrites.serial, serial))
        },
      }
    })
  },
})
