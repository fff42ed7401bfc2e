import { existsSync } from 'node:fs'
import { chmod, readdir } from 'node:fs/promises'
import { join } from 'node:path'
import { StringDecoder } from 'node:string_decoder'
import type { Assignment } from '../../shared/contracts/host-protocol.ts'
import type { CommandResult } from '../../shared/contracts/receipts.ts'
import { sha256 } from '../../shared/digest.ts'
import { runProgram } from '../../shared/launch/run-program.ts'
import { Redactor } from '../../shared/redact.ts'
import { tail } from '../../shared/text.ts'
import type { Env, Owner, Place, Sandbox } from '../sandbox/sandbox.ts'
import { enterDispatchFolder, leaveDispatchFolder, makeFolder, removeFolder } from './folders.ts'

const OUTPUT_KEPT = 16_000

/** The folders that a command can write to. */
export const WRITABLE = ['ws/repo', 'home', 'tmp']

/**
 * `ws` is OpenCode's directory and `ws/repo` the clone. OpenCode runs plugins that it finds in its directory, so
 * `ws` is read-only. `in` brings bundles in. The harness can write only to the folders that `owner` gets.
 */
export async function makeSlotFolders(folder: string, owner: Owner | undefined): Promise<void> {
  await Promise.all(['.', 'ws', 'in'].map((name) => makeFolder(join(folder, name))))
  await Promise.all([...WRITABLE, 'state'].map((name) => makeFolder(join(folder, name), owner)))
  await chmod(join(folder, 'ws'), 0o555)
}

export const redactorOf = ({ secrets }: Assignment): Redactor =>
  new Redactor(Object.values(secrets).flatMap(Object.values))

export interface CommandOptions {
  env?: Env
  input?: string
  timeoutMs?: number
  signal: AbortSignal
  onText(text: string): void
}

/** A lease's folder. Once a program has run in the clone, the host touches it only through the sandbox. */
export class Slot implements Place {
  readonly sandbox: Sandbox
  readonly folder: string
  readonly mirror: string
  readonly inside: Place
  readonly env: Env
  readonly identity: Env
  /** For every phase's secrets, since one phase may leave its own where the next prints them. */
  readonly redactor: Redactor

  constructor(sandbox: Sandbox, assignment: Assignment) {
    this.sandbox = sandbox
    // The system prompt names the folder. A resume makes a new child of the same task, and should find it cached.
    const name = sha256(assignment.taskId).slice(0, 16)
    this.folder = enterDispatchFolder(sandbox.root, assignment.dispatchId, 'slots', name)
    this.mirror = sandbox.mirrors.get(assignment.repositoryKey).path
    this.inside = sandbox.inside(this)
    this.identity = assignment.identity
    this.redactor = redactorOf(assignment)
    this.env = {
      ...sandbox.env,
      ...assignment.identity,
      HOME: join(this.inside.folder, 'home'),
      TMPDIR: join(this.inside.folder, 'tmp'),
      ...assignment.env,
      OXFLEET_TASK_ID: assignment.taskId,
      OXFLEET_GENERATION: String(assignment.generation),
    }
  }

  /** Whether somebody outside has deleted it. Its own programs cannot: to them the clone is a mount point. */
  get wasRemoved(): boolean {
    return !existsSync(join(this.folder, 'ws/repo'))
  }

  /** Runs a user's command in the clone. Throws only when `signal` aborts or nothing could be started. */
  async run(argv: string[], options: CommandOptions): Promise<Omit<CommandResult, 'command'>> {
    const startedAt = performance.now()
    let output = ''
    const collect = () => {
      const [decoder, hide] = [new StringDecoder(), this.redactor.stream()]
      return (chunk?: Buffer) => {
        const text = chunk ? hide(decoder.write(chunk)) : hide(decoder.end(), true)
        output = tail(output + text, OUTPUT_KEPT)
        if (text) options.onText(text)
      }
    }
    const [onStdout, onStderr] = [collect(), collect()]
    const launch = this.sandbox.confine(this, argv, { ...this.env, ...options.env })
    const ended = await runProgram({ ...launch, input: options.input }, { ...options, onStdout, onStderr })
    onStdout()
    onStderr()
    return { ...ended, durationMs: Math.round(performance.now() - startedAt), output }
  }

  /** Runs the commands in order, as far as the first that fails. */
  async runAll(commands: readonly string[], options: CommandOptions): Promise<CommandResult[]> {
    const results: CommandResult[] = []
    for (const command of commands) {
      options.onText(`$ ${command}\n`)
      const result = await this.run(['/bin/sh', '-c', command], options)
      results.push({ command, ...result })
      if (result.exitCode !== 0) break
    }
    return results
  }

  /** Takes away all that its commands have written. */
  async empty(): Promise<void> {
    await this.sandbox.endStrays(this)
    for (const folder of WRITABLE.map((name) => join(this.folder, name))) {
      for (const name of await readdir(folder)) await removeFolder(join(folder, name))
    }
  }

  async remove(): Promise<void> {
    await this.sandbox.endStrays(this)
    await leaveDispatchFolder(this.folder)
  }
}
