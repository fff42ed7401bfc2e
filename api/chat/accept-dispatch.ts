import { findByKey, type Idempotency, type Made } from '../../db/dispatches/claim-key.ts'
import { createDispatch } from '../../db/dispatches/create-dispatch.ts'
import { listReadyHosts } from '../../db/hosts/read-hosts.ts'
import { explainNoSandbox } from '../../shared/blockers.ts'
import { heartbeat } from '../../shared/config/heartbeat.ts'
import type { DispatchRequest } from '../../shared/contracts/dispatch-request.ts'
import { OxfleetError } from '../../shared/errors.ts'
import { repositoryKey } from '../../shared/git/mirror.ts'
import { resolveBase } from '../../shared/git/resolve-base.ts'
import { checkLanes, planDispatch } from '../../shared/plan.ts'
import type { ApiContext } from '../api-context.ts'

/** Everything that can refuse a dispatch does so before anything is stored. */
export async function acceptDispatch(
  api: ApiContext,
  request: DispatchRequest,
  idempotency: Idempotency,
): Promise<Made> {
  const { store, config, mirrors } = api
  // A repeat gets its receipt even if the branch or the config that it relied on is gone by now.
  const earlier = await findByKey(store.db, idempotency)
  if (earlier) return earlier

  const [base, hosts, plan] = await Promise.all([
    resolveBase(request.repository, request.baseRef, mirrors.get(repositoryKey(request.repository))),
    listReadyHosts(store.db, heartbeat(config).lateAfterMs),
    // Git runs meanwhile.
    Promise.resolve().then(() => planDispatch(request, config)),
  ])
  checkLanes(plan.tasks, config)
  const problem = hosts.every((host) => host.sandboxProblem) && hosts[0]?.sandboxProblem
  if (plan.sandbox === 'required' && problem) {
    throw new OxfleetError('sandbox_unavailable', explainNoSandbox(problem))
  }
  return createDispatch(store, { ...idempotency, request, plan, base })
}
