import { startApi } from '../../api/start-api.ts'
import { findInertSettings } from '../../shared/config/resolve.ts'
import type { Config } from '../../shared/config/schema.ts'
import type { WorkerContext } from '../../workers/worker-context.ts'
import { findOrMakeToken } from '../data-folder.ts'
import type { CommonFlags, Settings } from '../settings.ts'
import { notify } from '../terminal.ts'
import type { Defer } from './teardown.ts'

const DEFAULT_PORT = 4141

export function warnOfInertSettings(config: Config): void {
  const inert = findInertSettings(config)
  if (inert.length > 0) notify(`These settings have no effect in this version: ${inert.join(', ')}.`)
}

export async function runApi(
  defer: Defer,
  context: WorkerContext,
  options: { settings: Settings; flags: CommonFlags; laneKeys: Map<string, string> },
): Promise<{ url: string; token: string }> {
  const { settings, flags, laneKeys } = options
  const token = findOrMakeToken(settings)
  const address = flags.listen ?? '127.0.0.1'
  const api = await startApi({
    ...context,
    port: flags.port ?? DEFAULT_PORT,
    address,
    operatorToken: token,
    laneKeys,
  })
  defer(() => api.stop())
  return { url: api.url, token }
}
