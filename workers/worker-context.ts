import type { Store } from '../db/store.ts'
import type { Config } from '../shared/config/schema.ts'
import type { Mirrors } from '../shared/git/mirror.ts'
import type { Log } from '../shared/log.ts'

export interface WorkerContext {
  store: Store
  config: Config
  mirrors: Mirrors
  log: Log
}
