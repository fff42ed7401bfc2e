import { mkdir } from 'node:fs/promises'
import { join } from 'node:path'
import { openSandboxes, type Sandboxes } from '../../host/sandbox/open-sandboxes.ts'
import { codeOf, messageOf } from '../../shared/errors.ts'
import { lockDataFolder } from '../services/data-lock.ts'
import { findProgram } from '../services/programs.ts'
import type { Settings } from '../settings.ts'
import { notify } from '../terminal.ts'
import type { Defer } from './teardown.ts'

/** Takes a host's folder, finds the programs that it needs, and tries its sandbox. */
export async function prepareHost(
  defer: Defer,
  settings: Settings,
  name: string,
): Promise<{ folder: string; sandboxes: Sandboxes }> {
  const { env, config, privatePaths } = settings
  const folder = join(
    settings.dataDir,
    'hosts',
    name.replace(/[^\w-]/g, (character) => `%${character.charCodeAt(0)}`),
  )
  await mkdir(folder, { recursive: true, mode: 0o700 })
  const lock = await lockDataFolder(folder)
  defer(() => lock.release())

  const [ripgrep, bubblewrap] = await Promise.all([
    findProgram('ripgrep', { env, notify }),
    findBubblewrap(env),
  ])
  const programs = { ripgrep, bubblewrap }
  const sandboxes = await openSandboxes({
    folder,
    programs,
    env,
    hidden: privatePaths,
    extra: config.sandboxPaths,
  })
  return { folder, sandboxes }
}

async function findBubblewrap(env: NodeJS.ProcessEnv) {
  if (process.platform !== 'linux') return 'bubblewrap exists only on Linux.'
  return findProgram('bubblewrap', { env, notify }).catch((error) =>
    codeOf(error) === 'program_missing' ? messageOf(error) : Promise.reject(error),
  )
}
