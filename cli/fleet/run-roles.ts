import { startApi } from '../../api/start-api.ts'
import type { Config } from '../../shared/config/schema.ts'
import { startErrands } from '../../workers/forge/start-forge.ts'
import type { WorkerContext } from '../../workers/jobs/context.ts'
import { ROLES } from '../../workers/roles.ts'
import { findOrMakeToken } from '../input/data-folder.ts'
import type { CommonFlags, Settings } from '../input/settings.ts'
import { notify } from '../output/terminal.ts'
import type { Defer } from './teardown.ts'

const DEFAULT_PORT = 4141

export function warnOfInertSettings({ sandbox, network, limits }: Config): void {
  const isSet = (network !== 'open' && network.allow.length > 0) || Object.keys(limits).length > 0
  if (sandbox === 'none' && isSet) notify('network and limits have no effect with "sandbox: none".')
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

/** With no `names`, every role. */
export function runWorkers(defer: Defer, context: WorkerContext, names: readonly string[] = []): string[] {
  const chosen = Object.entries(ROLES).filter(([name]) => names.length === 0 || names.includes(name))
  const running = chosen.flatMap(([role, start]) => start({ ...context, log: context.log.child({ role }) }))
  defer(() => Promise.all(running.map((part) => part.stop())))
  return chosen.map(([name]) => name)
}

export function runErrands(defer: Defer, context: WorkerContext): void {
  for (const part of startErrands(context)) defer(() => part.stop())
}
