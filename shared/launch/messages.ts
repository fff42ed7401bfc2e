export interface Start {
  argv: string[]
  env: NodeJS.ProcessEnv
  cwd: string
  owner?: { uid: number; gid: number } | undefined
  input?: string | Uint8Array | undefined
  /** What it has started may outlast it, as the daemon of a credential helper must. */
  leavesGroup?: boolean
  /** Its stdin stays open until it is killed or the launcher is gone, by which it can tell when to end. */
  holdsStdin?: boolean
  /** It is a Node program that sends listening servers over its IPC channel. */
  sendsServers?: boolean
}

export type Order = { id: number } & (
  | ({ kind: 'start' } & Start)
  | { kind: 'write'; text: string }
  | { kind: 'kill'; signal: NodeJS.Signals }
)

export type Notice = { id: number } & (
  | { kind: 'stdout' | 'stderr'; chunk: Buffer }
  | { kind: 'server' }
  | { kind: 'ended'; exitCode: number | null }
  | { kind: 'failed'; message: string }
)
