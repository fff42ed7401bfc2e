import { sql } from 'drizzle-orm'
import type { Store } from './store.ts'

export async function ping({ db, queues }: Store): Promise<void> {
  await Promise.all([db.execute(sql`select 1`), queues.ping()])
}
