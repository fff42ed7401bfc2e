import { symlink } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { explainNoSandbox } from '../../shared/blockers.ts'
import type { SandboxMode } from '../../shared/contracts/receipts.ts'
import { messageOf, OxfleetError } from '../../shared/errors.ts'
import { captureProgram } from '../../shared/launch/capture-program.ts'
import { shellQuote } from '../../shared/text.ts'
import { makeFolder, removeFolder } from '../workspace/folders.ts'
import { preparedIn } from '../workspace/prepared.ts'
import { makeSlotFolders } from '../workspace/slot.ts'
import { type BubblewrapOptions, bubblewrapSandbox } from './bubblewrap.ts'
import { clearUnsandboxed, noSandbox } from './no-sandbox.ts'
import type { Launch, Program, Sandbox } from './sandbox.ts'

export interface SandboxOptions extends Omit<BubblewrapOptions, 'programs'> {
  /** For bubblewrap, a string says why there is none. */
  programs: { bubblewrap: Program | string; ripgrep: Program; opencode: string }
}

export interface Sandboxes {
  /** Why there is no sandbox here, or null when there is one. */
  problem: string | null
  /** Why each OpenCode harness needs a process of its own although there is a sandbox. */
  sharingProblem: string | null
  /** Fails closed: asked for a sandbox where there is none, it throws. */
  get(mode: SandboxMode): Promise<Sandbox>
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
  const described =
    typeof bubblewrap === 'string'
      ? undefined
      : bubblewrapSandbox({ ...options, programs: { ...programs, bubblewrap } })
  const [problem, sharingProblem] = described ? await probe(described) : [String(bubblewrap), null]
  const confined =
    described && !problem ? { ...described, ...(sharingProblem && { sharing: undefined }) } : undefined

  let unconfined: Promise<Sandbox> | undefined
  return {
    problem,
    sharingProblem: problem ? null : sharingProblem,
    clear,
    async get(mode) {
      if (mode === 'none') {
        unconfined ??= noSandbox(options)
        return unconfined
      }
      if (!confined) throw new OxfleetError('sandbox_unavailable', explainNoSandbox(problem ?? ''))
      return confined
    },
  }
}

async function probe(sandbox: Sandbox): Promise<[string | null, string | null]> {
  const root = join(sandbox.root, 'probe')
  const place = { folder: join(root, 'slots/slot'), mirror: join(root, 'mirror') }
  const link = join(sandbox.inside(place).folder, 'home/link')
  await makeFolder(place.mirror)
  await makeFolder(dirname(place.folder))
  await makeSlotFolders(place.folder, sandbox.owner)
  await symlink('/etc/passwd', join(place.folder, 'home/link'))

  const { sharing, env } = sandbox
  const command = [...(sharing?.confineCommand(place) ?? []), 'cat', link].map(shellQuote).join(' ')
  const onlyCommandsFollowLinks = `if cat ${link} 2>/dev/null; then echo 'nosymfollow has no effect' >&2; exit 1; fi; ${command}`
  const folders = { slots: dirname(place.folder), mirror: place.mirror, state: join(place.folder, 'state') }
  const problems = await Promise.all([
    findFailure(sandbox.confine(place, ['/bin/sh', '-c', 'touch file'], env)),
    sharing
      ? findFailure(sharing.confineServer(folders, ['/bin/sh', '-c', onlyCommandsFollowLinks], env))
      : null,
  ])
  await removeFolder(root)
  return [problems[0] && `bubblewrap does not work here (${problems[0]}).`, problems[1]]
}

async function findFailure(launch: Launch): Promise<string | null> {
  return captureProgram(launch, { timeoutMs: 30_000, saidLength: 2000 }).then(
    ({ exitCode, said }) => (exitCode === 0 ? null : said || `it exited with ${exitCode}`),
    messageOf,
  )
}
