import type { Store } from '../db/store.ts'
import type { Config } from '../shared/config/schema.ts'
import type { Forges } from '../shared/forges/forges.ts'
import type { Mirrors } from '../shared/git/mirror.ts'
import type { Log } from '../shared/log.ts'
import type { Cloud } from './provisioning/gce/compute.ts'

export interface WorkerContext {
  store: Store
  config: Config
  env: NodeJS.ProcessEnv
  mirrors: Mirrors
  forges: Forges
  cloud: Cloud
  /** Values and paths of this machine that nothing posted on a forge may hold. */
  secrets: readonly string[]
  /** Where the API is, for a worker that needs a model. */
  gatewayUrl: string | undefined
  log: Log
}
