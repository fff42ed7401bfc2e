import { mkdtemp } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Client } from '../../client/client.ts'
import { removeFolder } from '../../host/sandbox/folders.ts'
import type { Config } from '../../shared/config/schema.ts'
import type { Defer } from '../fleet/teardown.ts'
import type { Settings } from '../input/settings.ts'

export async function makeScratchFolder(defer: Defer): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'oxfleet-doctor-'))
  defer(() => removeFolder(folder))
  return folder
}

/** A fleet with a data folder and a database of its own, so that it goes on with no stored work. */
export async function startScratchFleet(
  defer: Defer,
  settings: Settings,
  changes: Pick<Config, 'pools' | 'lanes'> & Partial<Config>,
  signal: AbortSignal,
): Promise<Client> {
  const dataDir = await makeScratchFolder(defer)
  const scratch = {
    ...settings,
    config: { ...settings.config, ...changes, webhook: undefined },
    dataDir,
    env: { ...settings.env, DATABASE_URL: '', REDIS_URL: '' },
    privatePaths: [...settings.privatePaths, dataDir],
  }
  const { startFleet } = await import('../fleet/start-fleet.ts')
  return (await startFleet(defer, scratch, { flags: { port: 0 }, signal })).client
}
