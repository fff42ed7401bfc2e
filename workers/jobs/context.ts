import type { Store } from '../../db/store/store.ts'
import type { Config } from '../../shared/config/schema.ts'
import type { Forges } from '../../shared/forges/forges.ts'
import type { Mirrors } from '../../shared/git/mirror.ts'
import type { Log } from '../../shared/runtime/log.ts'

export interface WorkerContext {
  store: Store
  config: Config
  env: NodeJS.ProcessEnv
  mirrors: Mirrors
  forges: Forges
  /** Values and paths of this machine that nothing posted on a forge may hold. */
  secrets: readonly string[]
  /** Where the API is, for a worker that needs a model. */
  gatewayUrl: string | undefined
  log: Log
}
