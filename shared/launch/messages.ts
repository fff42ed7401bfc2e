export interface Start {
  argv: string[]
  env: NodeJS.ProcessEnv
  cwd: string
  owner?: { uid: number; gid: number } | undefined
  input?: string | Uint8Array | undefined
  /** What it has started may outlast it, as the daemon of a credential helper must. */
  leavesGroup?: boolean
}

export type Order = { id: number } & (({ kind: 'start' } & Start) | { kind: 'kill'; signal: NodeJS.Signals })

export type Notice = { id: number } & (
  | { kind: 'stdout' | 'stderr'; chunk: Buffer }
  | { kind: 'ended'; exitCode: number | null }
  | { kind: 'failed'; message: string }
)
