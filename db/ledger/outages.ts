import type { KeptOutages } from '../../shared/lanes/restart.ts'
import { installation } from '../schema/index.ts'
import { only } from '../store/sql.ts'
import type { Db } from '../store/store.ts'

export const readOutages = async (db: Db): Promise<KeptOutages> =>
  only(await db.select({ outages: installation.outages }).from(installation)).outages

export async function keepOutages(db: Db, outages: KeptOutages): Promise<void> {
  await db.update(installation).set({ outages })
}
