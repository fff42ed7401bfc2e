import { join } from 'node:path'
import type { SandboxMode } from '../../shared/contracts/receipts.ts'
import { messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import type { Mirror } from '../../shared/git/mirror.ts'
import { captureProgram } from '../../shared/launch/run-program.ts'
import { explainNoSandbox } from '../../shared/lifecycle/blockers.ts'
import { type BubblewrapOptions, bubblewrapSandbox } from '../sandbox/bubblewrap.ts'
import { makeComputerFolders, removeFolder } from '../sandbox/folders.ts'
import { howToMend, readRestrictions } from '../sandbox/how-to-mend.ts'
import { clearUnsandboxed, noSandbox } from '../sandbox/no-sandbox.ts'
import { canOverlay } from '../sandbox/overlay.ts'
import type { Computer, Program, Sandbox } from '../sandbox/sandbox.ts'
import { preparedIn } from './prepared.ts'

export interface SandboxOptions extends Omit<BubblewrapOptions, 'programs' | 'overlays'> {
  /** For bubblewrap, a string says why there is none. */
  programs: { bubblewrap: Program | string; ripgrep: Program }
}

export interface Sandboxes {
  /** Why there is no sandbox here, or null when there is one. */
  problem: string | null
  /** Fails closed: asked for a sandbox where there is none, it throws. */
  get(mode: SandboxMode): Promise<Sandbox>
  listMirrors(): Mirror[]
  /** Removes every workspace, and ends what still runs in one. */
  clear(): Promise<void>
}

/** Clears up after the last host in this folder, and tries the sandbox for real. */
export async function openSandboxes(options: SandboxOptions): Promise<Sandboxes> {
  const { folder, programs } = options
  const clear = async () => {
    await clearUnsandboxed(folder)
    await removeFolder(join(folder, 'work'))
    await removeFolder(preparedIn(folder))
  }
  await clear()

  const { bubblewrap } = programs
  const confined =
    typeof bubblewrap === 'string'
      ? undefined
      : bubblewrapSandbox({
          ...options,
          programs: { ...programs, bubblewrap },
          overlays: await canOverlay(preparedIn(folder)),
        })
  const problem =
    typeof bubblewrap === 'string' ? bubblewrap : confined ? await probe(confined, bubblewrap.path) : null

  let unconfined: Promise<Sandbox> | undefined
  const mirrors = new Set(confined ? [confined.mirrors] : [])
  return {
    problem,
    clear,
    listMirrors: () => [...mirrors].flatMap((each) => each.list()),
    async get(mode) {
      if (mode === 'none') {
        unconfined ??= noSandbox(options)
        mirrors.add((await unconfined).mirrors)
        return unconfined
      }
      if (problem || !confined) throw new OxfleetError('sandbox_unavailable', explainNoSandbox(problem ?? ''))
      return confined
    },
  }
}

async function probe(sandbox: Sandbox, bubblewrap: string): Promise<string | null> {
  const folder = join(sandbox.root, 'probe')
  const ignore = () => {}
  let computer: Computer | undefined
  try {
    await makeComputerFolders(folder, sandbox)
    const terms = {
      network: { allow: [] },
      limits: {},
      gatewayPort: undefined,
      onRefused: ignore,
      onBreach: ignore,
    }
    computer = await sandbox.open({ folder, mirror: join(folder, 'given'), ...terms })
    const start = computer.launch(['/bin/sh', '-c', 'touch file'], computer.env)
    const { exitCode, said } = await computer.attend(() =>
      captureProgram(start, { timeoutMs: 30_000, saidLength: 1000 }),
    )
    if (exitCode !== 0) throw new Error(said || `a command exited with ${exitCode}`)
    return null
  } catch (error) {
    const said = messageOf(error).replace(/^The sandbox could not be started: /, '')
    return `bubblewrap does not work here (${said}).\n${howToMend(said, bubblewrap, readRestrictions())}`
  } finally {
    await computer?.close()
    await removeFolder(folder)
  }
}
