import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { Harnesses } from '../../host/harnesses/harnesses.ts'
import { openSandboxes, type Sandboxes } from '../../host/workspace/open-sandboxes.ts'
import { hasCode, messageOf } from '../../shared/errors/errors.ts'
import type { Settings } from '../input/settings.ts'
import { notify } from '../output/terminal.ts'
import { findHarnesses } from '../services/executables.ts'
import { lockDataFolder } from '../services/locks.ts'
import { findProgram } from '../services/programs.ts'
import type { Defer } from './teardown.ts'

/** Takes a host's folder, finds the programs that it needs, and tries its sandbox. */
export async function prepareHost(
  defer: Defer,
  settings: Settings,
  name: string,
): Promise<{ folder: string; sandboxes: Sandboxes; harnesses: Harnesses }> {
  const { env, config, privatePaths: hidden } = settings
  const escaped = name.replace(/[^\w-]/g, (character) => `%${character.charCodeAt(0)}`)
  const folder = join(settings.dataDir, 'hosts', escaped)
  await mkdir(folder, { recursive: true, mode: 0o700 })
  const lock = await lockDataFolder(folder)
  defer(() => lock.release())

  const [ripgrep, bubblewrap] = await Promise.all([
    findProgram('ripgrep', { env, notify }),
    findBubblewrap(env),
  ])
  const programs = { ripgrep, bubblewrap }
  const harnesses = new Harnesses(await findHarnesses(env))
  const extra = [
    ...config.sandboxPaths,
    ...[...harnesses.programs.values()].map(({ root, path }) => root ?? path),
  ]
  return { folder, harnesses, sandboxes: await openSandboxes({ folder, programs, env, hidden, extra }) }
}

async function findBubblewrap(env: NodeJS.ProcessEnv) {
  if (process.platform !== 'linux') return 'bubblewrap exists only on Linux.'
  return findProgram('bubblewrap', { env, notify }).catch((error) =>
    hasCode(error, 'program_missing') ? messageOf(error) : Promise.reject(error),
  )
}
