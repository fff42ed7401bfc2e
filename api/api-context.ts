import type { HttpBindings } from '@hono/node-server'
import type { OpenAPIHono } from '@hono/zod-openapi'
import type { Store } from '../db/store.ts'
import type { Config } from '../shared/config/schema.ts'
import type { Forges } from '../shared/forges/forges.ts'
import type { Mirrors } from '../shared/git/mirror.ts'
import type { Log } from '../shared/log.ts'

export interface ApiContext {
  store: Store
  config: Config
  mirrors: Mirrors
  forges: Forges
  log: Log
  /** Aborts when the server begins to stop, which ends event streams and long polls. */
  stopping: AbortSignal
}

export interface ApiEnv {
  Bindings: HttpBindings
}

export type App = OpenAPIHono<ApiEnv>
