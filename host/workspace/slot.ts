import { existsSync } from 'node:fs'
import { mkdir } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { StringDecoder } from 'node:string_decoder'
import { describeRefusedHosts, MAX_REFUSED_HOSTS } from '../../shared/contracts/computer-terms.ts'
import type { Assignment } from '../../shared/contracts/host-protocol.ts'
import type { CommandResult } from '../../shared/contracts/receipts.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import { runProgram } from '../../shared/launch/run-program.ts'
import { Redactor } from '../../shared/text/redact.ts'
import { excerpt, tail } from '../../shared/text/text.ts'
import { makeComputerFolders, moveFolder, removeFolder } from '../sandbox/folders.ts'
import { copyOverlaid } from '../sandbox/overlay.ts'
import type { Computer, Env, Sandbox } from '../sandbox/sandbox.ts'
import { findFailure, toPlainText } from './find-failure.ts'

const OUTPUT_KEPT = 16_000
/** Of a longer log, the start and the end are kept. */
const LOG_LENGTH = 4_000_000

/**
 * Node gives a program sockets for its output, which `/dev/stderr` cannot open, so a pipe is put between. If the machine
 * runs out of memory, the kernel should end a command before it ends the host. The shell stays, or `cat` would
 * be a child that the command might wait for, and nobody would name the signal that ended it.
 */
const AS_IN_A_TERMINAL =
  'exec > >(exec cat) 2>&1; { echo 500 > /proc/self/oom_score_adj; } 2> /dev/null; "$@"; exit'

export const redactorOf = ({ secrets }: Assignment): Redactor =>
  new Redactor(Object.values(secrets).flatMap(Object.values))

export interface CommandOptions {
  env?: Env
  input?: string
  timeoutMs?: number
  signal: AbortSignal
  /** With the secrets taken out. */
  onText(text: string): void
  /** As it was printed. */
  onRawText?(text: string): void
}

export interface Checked {
  results: CommandResult[]
  /** The last of them, if it failed, and all that it printed. */
  failed?: CommandResult
  log?: string | undefined
}

export interface Surroundings {
  gatewayPort?: number
  /** Called once for each host. */
  onRefused(host: string): void
  onLost?(reason: unknown): void
}

/** The files of a closed computer, lent to another. */
export interface Loan {
  folder: string
  giveBack(): Promise<void>
}

/** A lease's folder and its computer. Once a program has run there, the host touches its files only from inside. */
export class Slot {
  readonly sandbox: Sandbox
  readonly folder: string
  readonly identity: Env
  /** For every phase's secrets, since one phase may leave its own where the next prints them. */
  readonly redactor: Redactor
  readonly #assignment: Assignment
  readonly #surroundings: Surroundings
  readonly #refused = new Set<string>()
  /** What the sandbox has done that the next command to end should say. */
  readonly #untold = { hosts: new Set<string>(), breaches: new Set<string>() }
  #computer: Computer | undefined
  #loan: Loan | undefined

  constructor(sandbox: Sandbox, assignment: Assignment, surroundings: Surroundings) {
    this.sandbox = sandbox
    this.folder = join(sandbox.root, assignment.childId)
    this.identity = assignment.identity
    this.redactor = redactorOf(assignment)
    this.#assignment = assignment
    this.#surroundings = surroundings
  }

  get computer(): Computer {
    if (!this.#computer) throw new OxfleetError('interrupted', 'Its computer has not been started.')
    return this.#computer
  }

  /** What every command starts with. */
  get env(): Env {
    const { env, taskId, generation } = this.#assignment
    const own = { OXFLEET_TASK_ID: taskId, OXFLEET_GENERATION: String(generation) }
    return { ...this.computer.env, HOME: this.computer.paths.home, ...env, ...own }
  }

  /** Whether somebody outside has deleted it, or what it lies over. Its own programs cannot: to them the clone is a mount point. */
  get wasRemoved(): boolean {
    const folders = this.#loan && this.sandbox.overlays ? [this.folder, this.#loan.folder] : [this.folder]
    return this.#computer !== undefined && folders.some((folder) => !existsSync(join(folder, 'workspace')))
  }

  /** Starts a computer in place of any earlier one: empty, or with the files of `loan`, which `remove` gives back. The mirror must exist. */
  async start(loan?: Loan): Promise<void> {
    const { sandbox, folder, identity } = this
    const { repositoryKey, network, limits } = this.#assignment
    const { gatewayPort, onRefused, onLost } = this.#surroundings
    await this.remove().finally(() => {
      this.#loan = loan
    })
    // In the environment, an identity would override those that the repository's own tests set.
    const gitConfig = `[user]\n\tname = ${JSON.stringify(identity.GIT_AUTHOR_NAME)}\n\temail = ${JSON.stringify(identity.GIT_AUTHOR_EMAIL)}\n`
    await makeComputerFolders(folder, {
      ...sandbox,
      homeFiles: loan ? {} : { ...sandbox.homeFiles, '.gitconfig': gitConfig },
    })
    const computer = await sandbox.open({
      ...{ folder, network, limits, gatewayPort },
      original: loan?.folder,
      mirror: sandbox.mirrors.get(repositoryKey).path,
      onBreach: (why) => this.#untold.breaches.add(why),
      wasRemoved: () => this.wasRemoved,
      onRefused: (host) => {
        if (!this.#refused.has(host) && this.#refused.size >= MAX_REFUSED_HOSTS) return
        if (!this.#refused.has(host)) onRefused(host)
        this.#refused.add(host)
        this.#untold.hosts.add(host)
      },
    })
    computer.lost.addEventListener('abort', () => onLost?.(computer.lost.reason))
    this.#computer = computer
  }

  /**
   * Runs a user's or a model's command in the clone. Its output ends with what the sandbox refused it or did to it.
   * Throws only when `signal` aborts or nothing could be started.
   */
  async run(argv: string[], options: CommandOptions): Promise<Omit<CommandResult, 'command'>> {
    const { computer } = this
    const startedAt = performance.now()
    const [decoder, hide] = [new StringDecoder(), this.redactor.stream()]
    let output = ''
    const print = (raw: string, isLast = false) => {
      const text = hide(raw, isLast)
      output = tail(output + text, OUTPUT_KEPT)
      options.onRawText?.(raw)
      if (text) options.onText(text)
    }
    const onOutput = (chunk: Buffer) => print(decoder.write(chunk))
    const ended = await computer.attend(() => {
      const start = computer.launch(['bash', '-c', AS_IN_A_TERMINAL, 'bash', ...argv], {
        ...this.env,
        ...options.env,
      })
      return runProgram(
        { ...start, input: options.input, leavesGroup: true },
        { ...options, onStdout: onOutput, onStderr: onOutput },
      )
    })
    computer.lost.throwIfAborted()
    print(decoder.end() + this.takeUntold(), true)
    return { ...ended, durationMs: Math.round(performance.now() - startedAt), output }
  }

  /** Like `run`, for a command whose failure a model or a person will have to understand. That comes with its whole `log`. */
  async check(
    argv: string[],
    options: CommandOptions,
  ): Promise<Omit<CommandResult, 'command'> & { log?: string }> {
    let whole = ''
    const onText = (text: string) => {
      whole += text
      if (whole.length > 2 * LOG_LENGTH) whole = excerpt(whole, LOG_LENGTH)
      options.onText(text)
    }
    const result = await this.run(argv, { ...options, onText })
    if (result.exitCode === 0) return result
    const log = toPlainText(whole)
    return { ...result, output: findFailure(log), log: excerpt(log, LOG_LENGTH) }
  }

  /** Runs the commands in order, as far as the first that fails. */
  async runAll(commands: readonly string[], options: CommandOptions): Promise<Checked> {
    const results: CommandResult[] = []
    for (const command of commands) {
      options.onText(`$ ${command}\n`)
      const { log, ...result } = await this.check(['/bin/sh', '-c', command], options)
      results.push({ command, ...result })
      if (result.exitCode !== 0) return { results, failed: { command, ...result }, log }
    }
    return { results }
  }

  /** Ends its computer, and leaves its files. */
  async stop(): Promise<void> {
    await this.#computer?.close()
  }

  /** Ends its computer, and puts its workspace at `path`. False when there was room only for the files that it has changed. */
  async keep(path: string): Promise<boolean> {
    await this.stop()
    await mkdir(dirname(path), { recursive: true })
    const isOverlaid = this.#loan !== undefined && this.sandbox.overlays
    if (isOverlaid && (await copyOverlaid(this.folder, path))) return true
    await removeFolder(path)
    await moveFolder(join(this.folder, 'workspace'), path)
    return !isOverlaid
  }

  async remove(): Promise<void> {
    const loan = this.#loan
    this.#loan = undefined
    await this.stop()
    await removeFolder(this.folder).finally(() => loan?.giveBack())
  }

  /** What the sandbox has refused or done since this was last asked. */
  takeUntold(): string {
    const { hosts } = this.#untold
    const notices = [...(hosts.size > 0 ? [describeRefusedHosts([...hosts])] : []), ...this.takeBreaches()]
    hosts.clear()
    return notices.map((notice) => `\n[oxfleet] ${notice}\n`).join('')
  }

  /** The limits for which it has ended programs since this was last asked. */
  takeBreaches(): string[] {
    const breaches = [...this.#untold.breaches]
    this.#untold.breaches.clear()
    return breaches
  }
}
