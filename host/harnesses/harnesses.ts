import { realpathSync } from 'node:fs'
import {
  capabilityOf,
  HARNESSES,
  installCommand,
  type ResidentName,
} from '../../shared/contracts/harnesses.ts'
import { OxfleetError } from '../../shared/errors/errors.ts'
import type { Program } from '../sandbox/sandbox.ts'
import { claude } from './claude/claude.ts'
import { codex } from './codex/codex.ts'
import { commandHarness } from './command.ts'
import type { Harness, HarnessContext } from './contract/harness.ts'
import { OpenCodeHarness } from './opencode/opencode.ts'
import { ServerPool } from './opencode/server-pool.ts'
import type { Adapter } from './resident/adapter.ts'
import { ResidentHarness } from './resident/resident.ts'

const ADAPTERS: Record<ResidentName, Adapter> = { codex, claude }

/** The harnesses that one host has. */
export class Harnesses {
  readonly programs: ReadonlyMap<ResidentName, Program>
  readonly #servers = new ServerPool()

  /** `found` has where PATH leads for each. */
  constructor(found: ReadonlyMap<ResidentName, string>) {
    this.programs = new Map([...found].map(([name, path]) => [name, locate(name, path)]))
  }

  get capabilities(): string[] {
    return [...this.programs.keys()].map(capabilityOf)
  }

  open(context: HarnessContext): Harness {
    const { harness } = context.assignment
    if (harness.kind === 'missing')
      throw new OxfleetError(
        'profile_missing',
        `The profile "${harness.profile}" is no longer in the config.`,
      )
    if (harness.kind === 'command') return commandHarness(harness.command, context)
    if (harness.kind === 'opencode') return new OpenCodeHarness(this.#servers, harness.perProcess, context)
    const { title } = HARNESSES[harness.kind]
    const program = this.programs.get(harness.kind)
    if (program) return new ResidentHarness({ title, program, adapter: ADAPTERS[harness.kind] }, context)
    const message = `This host has no ${title}. Install it with \`${installCommand(harness.kind)}\`.`
    throw new OxfleetError('harness_failed', message)
  }

  /** Stops the shared processes that nobody is in. */
  stopIdle(): Promise<void> {
    return this.#servers.stopIdle()
  }
}

/** A version manager's shim must be run by its own name. */
function locate(name: ResidentName, path: string): Program {
  const actual = realpathSync(path)
  return (
    ADAPTERS[name].findNative?.(actual) ?? { path: actual.includes(name) ? actual : path, root: undefined }
  )
}
