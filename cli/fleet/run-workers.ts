import { startErrands } from '../../workers/forge/start-forge.ts'
import { ROLES } from '../../workers/roles.ts'
import type { WorkerContext } from '../../workers/worker-context.ts'
import type { Defer } from './teardown.ts'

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
