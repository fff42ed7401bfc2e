import type { Mirrors } from '../../shared/git/mirror.ts'

export type Env = Record<string, string>

/** A program as this machine must start it. */
export interface Launch {
  argv: string[]
  env: Env
  cwd: string
  owner?: Owner | undefined
}

export interface Owner {
  uid: number
  gid: number
}

/** Who harnesses run as when Oxfleet itself is root. */
export const harnessOwner = (): Owner | undefined =>
  process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined

/** One lease's folder, and the mirror whose objects its clone borrows. */
export interface Place {
  folder: string
  mirror: string
}

/** A program, and the folder that it needs beside itself, if any. */
export interface Program {
  path: string
  root: string | undefined
}

export interface Sandbox {
  /** Holds a folder for each dispatch at work. */
  root: string
  mirrors: Mirrors
  owner: Owner | undefined
  /** What every program inside starts with. Nothing else of our environment goes in. */
  env: Env
  /** Where OpenCode is, and the folder that has ripgrep, as seen from inside. */
  tools: { opencode: string; bin: string }
  inside(place: Place): Place
  /** Starts `argv` in the clone. A harness's server also needs the `wholeFolder`, with its key and its state. */
  confine(place: Place, argv: string[], env: Env, wholeFolder?: boolean): Launch
  /** Ends whatever a lease's programs have left running. */
  endStrays(place: Place): Promise<void>
  /** Undefined where siblings in one server could not be kept apart. */
  sharing: Sharing | undefined
}

export interface Sharing {
  /** Where a shared server finds its state folder. */
  state: string
  /** Starts a server that sees every lease's folder in `slots`, but can follow no symbolic link in them. */
  confineServer(folders: { slots: string; mirror: string; state: string }, argv: string[], env: Env): Launch
  /** The start of the command line with which that server confines one lease's command. `--chdir` may follow. */
  confineCommand(place: Place): string[]
}
