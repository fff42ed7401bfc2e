import type { HttpBindings } from '@hono/node-server'
import type { OpenAPIHono } from '@hono/zod-openapi'
import type { TokenRow } from '../../db/schema/index.ts'
import type { Store } from '../../db/store/store.ts'
import type { Config } from '../../shared/config/schema.ts'
import type { OxfleetError } from '../../shared/errors/errors.ts'
import type { Forges } from '../../shared/forges/forges.ts'
import type { Mirrors } from '../../shared/git/mirror.ts'
import type { Log } from '../../shared/runtime/log.ts'

export interface ApiContext {
  store: Store
  config: Config
  /** Has the repositories' secrets. */
  env: NodeJS.ProcessEnv
  /** What must not get into a commit's message. */
  secrets: readonly string[]
  mirrors: Mirrors
  forges: Forges
  log: Log
  /** Why it does not run on all that its config file now says. */
  configNotice(): string | null
  /** Aborts when the server begins to stop, which ends event streams and long polls. */
  stopping: AbortSignal
  openStreams: Set<object>
}

/** What a host has shown in place of the operator token. `id` is that of its token, or of its machine. */
export interface HostCredential {
  kind: 'token' | 'joining' | 'machine'
  id: string
  pool: string
}

export interface ApiEnv {
  Bindings: HttpBindings
  Variables: {
    /** With none of these three, the caller is the operator. */
    credential: HostCredential | undefined
    peer: TokenRow | undefined
    user: TokenRow | undefined
    /** Set by a route whose callers expect errors in their own format. */
    errorBody: ((error: OxfleetError) => object) | undefined
  }
}

export type App = OpenAPIHono<ApiEnv>
