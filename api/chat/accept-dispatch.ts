import {
  createDispatch,
  findByKey,
  type Idempotency,
  type Made,
} from '../../db/dispatches/create-dispatch.ts'
import { findGoal } from '../../db/goals/goals.ts'
import { listReadyHosts } from '../../db/hosts/read-hosts.ts'
import { readSpending } from '../../db/ledger/read-spending.ts'
import { checkPermission } from '../../shared/admission/gates.ts'
import { heartbeat } from '../../shared/config/heartbeat.ts'
import { gcePools } from '../../shared/config/pools.ts'
import { isSameRepository, locate } from '../../shared/config/repositories.ts'
import { checkSecrets } from '../../shared/config/secrets.ts'
import type { DispatchRequest } from '../../shared/contracts/dispatch-request.ts'
import type { Preview } from '../../shared/contracts/receipts.ts'
import type { ErrorCode } from '../../shared/errors/codes.ts'
import { invalidFields, OxfleetError } from '../../shared/errors/errors.ts'
import { checkAccess, checkLabels } from '../../shared/forges/backlog.ts'
import { Throttled } from '../../shared/forges/forge-error.ts'
import { previewBacklog } from '../../shared/forges/preview-backlog.ts'
import { measureAt, measureFiles } from '../../shared/git/measure-files.ts'
import { resolveBase } from '../../shared/git/resolve-base.ts'
import { explainNoSandbox } from '../../shared/lifecycle/blockers.ts'
import { leftOf } from '../../shared/money/spending.ts'
import { fitPlan } from '../../shared/planning/fit-plan.ts'
import { planDispatch } from '../../shared/planning/plan.ts'
import { checkLanes, previewOf } from '../../shared/planning/preview.ts'
import { PLAIN_TERMS } from '../../shared/planning/terms.ts'
import { toUsd } from '../../shared/units/money.ts'
import type { ApiContext } from '../http/context.ts'
import { checkPeerNames } from '../peers/coordinate.ts'

/** Everything that can refuse a dispatch does so before anything is stored. */
export async function acceptDispatch(
  api: ApiContext,
  given: DispatchRequest,
  idempotency: Idempotency,
): Promise<Made> {
  const { store, config, mirrors } = api
  const request = { ...given, repository: mirrors.vault.seal(given.repository) }
  // A repeat gets its receipt even if the branch or the config that it relied on is gone by now.
  const earlier = await findByKey(store.db, idempotency)
  if (earlier) return earlier

  checkSecrets(config, request.repository, api.env)
  const model = await checkGoal(api, request)
  await checkPeerNames(api, request)
  await checkForge(api, request)
  const mirror = mirrors.of(request.repository)
  const [base, hosts, plan] = await Promise.all([
    resolveBase(request.repository, request.baseRef, mirror),
    listReadyHosts(store.db, heartbeat(config).lateAfterMs),
    // Git runs meanwhile.
    Promise.resolve().then(() => ({ ...planDispatch(request, config), model })),
  ])
  checkLanes(plan, config)
  const problem = hosts.every((host) => host.sandboxProblem) && hosts[0]?.sandboxProblem
  if (plan.sandbox === 'required' && problem && gcePools(config).length === 0) {
    throw new OxfleetError('sandbox_unavailable', explainNoSandbox(problem))
  }
  const fitted = await fitPlan(plan, config, (files) =>
    measureFiles(mirror, request.repository, base.commit, files),
  )
  return createDispatch(store, { ...idempotency, request, plan: fitted, base })
}

export async function previewDispatch(api: ApiContext, request: DispatchRequest): Promise<Preview> {
  const { config, forges, mirrors } = api
  const { repository, backlog } = request
  const model = await checkGoal(api, request)
  const plan = await fitPlan(
    { ...planDispatch(request, config), model },
    config,
    measureAt(request, mirrors.of(repository)),
  )
  await checkPeerNames(api, request)
  const { day, past } = await readSpending(api.store.db, config, Date.now(), [repository])
  return previewOf(
    plan,
    config,
    backlog && (await previewBacklog(forges, mirrors.of(repository), repository, backlog)),
    { repository, past, leftTodayUsd: toUsd(Math.max(0, leftOf(day))) },
  )
}

/** Gives the goal's preferred model. */
async function checkGoal(
  { store, config }: ApiContext,
  { goalId, repository, backlog }: DispatchRequest,
): Promise<string | null> {
  if (!goalId) return null
  const refuse = (code: ErrorCode, message: string) => invalidFields(code, [{ field: 'goalId', message }])
  const goal = await findGoal(store.db, goalId)
  if (!goal) throw refuse('invalid_request', 'there is no such goal')
  if (!isSameRepository(config, goal.repository, repository)) {
    throw refuse('task_repository_not_allowed', `the goal is for another repository, ${goal.repository}`)
  }
  // Issues have no domain and no scopes of their own, and would be claimed only to wait.
  const refusal =
    backlog && checkPermission({ terms: PLAIN_TERMS, approvedAt: null, forPeers: false }, goal.policy)
  if (refusal) throw refuse(refusal.code, `its policy would let no issue start. ${refusal.message}`)
  return goal.policy.childModel
}

async function checkForge(
  { config, forges }: ApiContext,
  { repository, backlog }: DispatchRequest,
): Promise<void> {
  if (!backlog && !locate(config, repository)) return
  const forge = forges.open(repository)
  try {
    await checkAccess(forge, forges.locate(repository))
    await checkLabels(forge, backlog?.labels ?? [], 'backlog.labels')
  } catch (error) {
    // A rate limit only delays the work.
    if (!(error instanceof Throttled)) throw error
  }
}
