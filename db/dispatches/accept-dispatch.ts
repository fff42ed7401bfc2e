import { checkPermission } from '../../shared/admission/gates.ts'
import { heartbeat } from '../../shared/config/heartbeat.ts'
import { cloudPools } from '../../shared/config/pools.ts'
import { isSameRepository, locate } from '../../shared/config/repositories.ts'
import type { Config } from '../../shared/config/schema.ts'
import { checkSecrets } from '../../shared/config/secrets.ts'
import { type DispatchRequest, isWriting } from '../../shared/contracts/dispatch-request.ts'
import type { ErrorCode } from '../../shared/errors/codes.ts'
import { invalidFields, OxfleetError, unlessCode } from '../../shared/errors/errors.ts'
import { checkLabels } from '../../shared/forges/backlog.ts'
import { checkAccess, checkPublishing } from '../../shared/forges/check-access.ts'
import { Throttled } from '../../shared/forges/contract/forge-error.ts'
import type { Forges } from '../../shared/forges/forges.ts'
import { previewBacklog } from '../../shared/forges/preview-backlog.ts'
import { measureAt, measureFiles } from '../../shared/git/measure-files.ts'
import { checkSigning } from '../../shared/git/merge.ts'
import type { Mirrors } from '../../shared/git/mirror.ts'
import { resolveBase } from '../../shared/git/resolve-base.ts'
import { explainNoSandbox } from '../../shared/lifecycle/blockers.ts'
import { leftOf } from '../../shared/money/spending.ts'
import { fitPlan } from '../../shared/planning/fit-plan.ts'
import { type Plan, planDispatch } from '../../shared/planning/plan.ts'
import { checkLanes, previewOf } from '../../shared/planning/preview.ts'
import { PLAIN_TERMS } from '../../shared/planning/terms.ts'
import { toUsd } from '../../shared/units/money.ts'
import { findGoal } from '../goals/goals.ts'
import { checkPeerNames } from '../hosts/peers.ts'
import { listReadyHosts } from '../hosts/read-hosts.ts'
import { readSpending } from '../ledger/read-spending.ts'
import type { Store } from '../store/store.ts'
import { createDispatch, findByKey, type Idempotency, type Made } from './create-dispatch.ts'

interface Setting {
  store: Store
  config: Config
  env: NodeJS.ProcessEnv
  mirrors: Mirrors
  forges: Forges
}

/** Everything that can refuse a dispatch does so before anything is stored. */
export async function acceptDispatch(
  setting: Setting,
  given: DispatchRequest,
  order: Idempotency & { watchId?: string },
): Promise<Made> {
  const { store, mirrors } = setting
  const request = { ...given, repository: mirrors.vault.seal(given.repository) }
  // A repeat gets its receipt even if the branch or the config that it relied on is gone by now.
  const earlier = await findByKey(store.db, order)
  return earlier ?? createDispatch(store, { ...order, request, ...(await checkDispatch(setting, request)) })
}

/** Gives its plan and its base, or throws why it cannot run. */
export async function checkDispatch(setting: Setting, request: DispatchRequest) {
  const { store, config, mirrors } = setting
  checkSecrets(config, request.repository, setting.env)
  const model = await checkGoal(setting, request)
  await checkPeerNames(store.db, request)
  await checkForge(setting, request)
  const mirror = mirrors.of(request.repository)
  const [base, hosts, plan] = await Promise.all([
    resolveBase(request.repository, request.baseRef, mirror),
    listReadyHosts(store.db, heartbeat(config).lateAfterMs),
    // Git runs meanwhile.
    Promise.resolve().then(() => ({ ...planDispatch(request, config), model })),
    checkSigning(mirror),
  ])
  checkLanes(plan, config)
  const problem = hosts.every((host) => host.sandboxProblem) && hosts[0]?.sandboxProblem
  if (plan.sandbox === 'required' && problem && cloudPools(config).length === 0) {
    throw new OxfleetError('sandbox_unavailable', explainNoSandbox(problem))
  }
  const fitted = await fitPlan(plan, config, (files) =>
    measureFiles(mirror, request.repository, base.commit, files),
  )
  return { plan: fitted, base }
}

/** What a request would do. `issues` are those that its backlog could take now. */
export async function previewDispatch(setting: Setting, request: DispatchRequest) {
  const { store, config, forges, mirrors } = setting
  const { repository, backlog } = request
  const model = await checkGoal(setting, request)
  const plan: Plan = await fitPlan(
    { ...planDispatch(request, config), model },
    config,
    measureAt(request, mirrors.of(repository)),
  )
  await checkPeerNames(store.db, request)
  const { day, past } = await readSpending(store.db, config, Date.now(), [repository])
  const issues = backlog ? await previewBacklog(forges, mirrors.of(repository), repository, backlog) : []
  const history = { repository, past, leftTodayUsd: toUsd(Math.max(0, leftOf(day))) }
  return { plan, issues, preview: previewOf(plan, config, issues, history) }
}

/** Gives the goal's preferred model. */
async function checkGoal(
  { store, config }: Setting,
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

async function checkForge({ config, forges, mirrors }: Setting, request: DispatchRequest): Promise<void> {
  const { repository, baseRef, backlog, tasks = [] } = request
  if (!backlog && !locate(config, repository)) return
  try {
    if (backlog || tasks.some(isWriting))
      await checkPublishing(forges, mirrors.of(repository), repository, {
        base: baseRef,
        worksIssues: Boolean(backlog),
      }).catch(unlessCode('forge_throttled'))
    else await checkAccess(forges, repository)
    await checkLabels(forges.open(repository).issues, backlog?.labels ?? [], 'backlog.labels')
  } catch (error) {
    // A rate limit only delays the work.
    if (!(error instanceof Throttled)) throw error
  }
}
