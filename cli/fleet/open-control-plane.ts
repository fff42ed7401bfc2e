import { join } from 'node:path'
import { openStore } from '../../db/store.ts'
import { Mirrors } from '../../shared/git/mirror.ts'
import type { Log } from '../../shared/log.ts'
import type { WorkerContext } from '../../workers/worker-context.ts'
import type { Settings } from '../settings.ts'
import type { Defer } from './teardown.ts'

export async function openControlPlane(
  defer: Defer,
  { config, dataDir }: Settings,
  urls: { databaseUrl: string; redisUrl: string },
  log: Log,
): Promise<WorkerContext> {
  const store = await openStore(urls, log)
  defer(() => store.close())
  return { store, config, log, mirrors: new Mirrors(join(dataDir, 'mirrors')) }
}
