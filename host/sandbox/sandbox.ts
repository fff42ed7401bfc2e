import type { Destination, Limits, NetworkTerms } from '../../shared/contracts/computer-terms.ts'
import type { Mirrors } from '../../shared/git/mirror.ts'
import type { Start } from '../../shared/launch/messages.ts'
import type { Listeners, Running } from '../../shared/launch/run-program.ts'

export type Env = Record<string, string>

export interface Owner {
  uid: number
  gid: number
}

/** Who harnesses run as when Oxfleet itself is root. */
export const harnessOwner = (): Owner | undefined =>
  process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined

/** A program, and the folder that it needs beside itself, if any. */
export interface Program {
  path: string
  root: string | undefined
}

/** The folders of a computer that its programs can write to, by their names in its folder on the host. */
export const WRITABLE = ['workspace', 'home', 'tmp'] as const

/** `given` is where the host leaves files for it to read, and `mirror` has the objects that its clone borrows. */
export type Paths = Record<(typeof WRITABLE)[number] | 'given' | 'mirror', string>

export interface Terms {
  /** It holds the folders of `Paths`, but for the mirror. */
  folder: string
  /** The folder of a closed computer, whose files this one starts with. Only a confined one can. */
  original?: string | undefined
  mirror: string
  network: NetworkTerms
  limits: Limits
  /** A port on this machine's loopback that it may reach whatever its network, if any. */
  gatewayPort: number | undefined
  /** A connection was refused that `host` in `network.allow` would have let through. */
  onRefused(host: string): void
  /** It passed a limit, so all of its programs are being ended. */
  onBreach(why: string): void
  /** Whether its files were deleted from outside. An overlay goes on showing some of them, so its programs may never notice. */
  wasRemoved?(): boolean
}

/** Where one lease's programs run. What one of them leaves running stays until `endPrograms` or `close`. */
export interface Computer {
  /** As its programs see them. */
  paths: Paths
  /** What every program starts with. Nothing else of our environment goes in. */
  env: Env
  /** Aborts, with an `interrupted` error, if it ends or loses its files before `close`. */
  lost: AbortSignal
  /** How to start `argv` in the workspace. */
  launch(argv: string[], env: Env): Start
  /** Runs a user's or a model's command: with the network up, and within the limits. */
  attend<T>(command: () => Promise<T>): Promise<T>
  /** Starts a program that stays, with its stdin open, and runs a model's commands itself. It is paused and ended with them. */
  house(argv: string[], env: Env, listeners: Listeners): Promise<Running>
  /** Lets `work` reach more public hosts, and gives all that have been reached. Its programs end with it. */
  reaching(hosts: readonly Destination[] | 'any', work: () => Promise<void>): Promise<Destination[]>
  /** Holds still what earlier commands have left running. Throws if the computer is lost, since `work` may have seen only a part of it. */
  whilePaused<T>(work: () => Promise<T>): Promise<T>
  endPrograms(): Promise<void>
  /** It never throws, and may be called again. */
  close(): Promise<void>
}

export interface Sandbox {
  /** Holds a folder for each computer, and for each program that is set apart. */
  root: string
  mirrors: Mirrors
  owner: Owner | undefined
  /** Whether computers are walled off. Each then has the same paths, so one can start from a copy of another's files. */
  isConfined: boolean
  /** Whether a computer shares the files of its original until it changes them. The original must then outlast it. */
  overlays: boolean
  /** What each computer's home starts with, by path. */
  homeFiles: Record<string, string>
  /** Throws `interrupted` when it cannot be started. */
  open(terms: Terms): Promise<Computer>
  /** Gives the path by which computers can run a program that the sandbox was told of. */
  reach(program: Program): Promise<string>
  /** For a program of our own that serves several computers and needs the files of none, only its `folder`. */
  setApart(program: string, folder: string): Promise<Apart>
}

export interface Apart {
  /** As the program sees it. */
  folder: string
  launch(args: string[], env: Env): Start
}
