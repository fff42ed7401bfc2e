import { and, eq, gt, lt } from 'drizzle-orm'
import { DAY_MS } from '../../shared/units/calendar.ts'
import { signIns, tokens } from '../schema/index.ts'
import { ago } from '../store/sql.ts'
import type { Db } from '../store/store.ts'

const LASTS_MS = 30 * DAY_MS

export async function addSignIn(db: Db, digest: string, userId: string | undefined): Promise<void> {
  await db.delete(signIns).where(lt(signIns.createdAt, ago(LASTS_MS)))
  await db.insert(signIns).values({ digest, userId })
}

/** `user` is undefined for the operator's. */
export async function findSignIn(db: Db, digest: string) {
  const [row] = await db
    .select({ digest: signIns.digest, user: tokens })
    .from(signIns)
    .leftJoin(tokens, eq(tokens.id, signIns.userId))
    .where(and(eq(signIns.digest, digest), gt(signIns.createdAt, ago(LASTS_MS))))
  return row && !row.user?.revokedAt ? { user: row.user ?? undefined } : undefined
}

export async function endSignIn(db: Db, digest: string): Promise<void> {
  await db.delete(signIns).where(eq(signIns.digest, digest))
}
