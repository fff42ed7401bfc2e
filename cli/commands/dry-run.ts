import { join } from 'node:path'
import type { DispatchRequest } from '../../shared/contracts/dispatch-request.ts'
import { preview } from '../../shared/contracts/receipts.ts'
import { type Rehearsal, rehearsal } from '../../shared/contracts/rehearsal.ts'
import { messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import type { Issue } from '../../shared/forges/contract/issues.ts'
import { UNCOUNTED } from '../../shared/forges/transport/allowance.ts'
import { measureAt } from '../../shared/git/measure-files.ts'
import { Mirrors } from '../../shared/git/mirror.ts'
import { isGitUrl, resolveBase } from '../../shared/git/resolve-base.ts'
import { fitPlan } from '../../shared/planning/fit-plan.ts'
import { planDispatch } from '../../shared/planning/plan.ts'
import { checkLanes, previewOf, rehearse } from '../../shared/planning/preview.ts'
import { clip, hideUrlCredentials, oneLine } from '../../shared/text/text.ts'
import { findServer, hasStoredData, withServer } from '../fleet/connect.ts'
import { currentRepository } from '../input/find-repository.ts'
import type { CommonFlags, Settings } from '../input/settings.ts'
import { describePreview, nameOf } from '../output/describe.ts'
import { EXIT, notify, show, table } from '../output/terminal.ts'

/** A running server has the last word, since it may have another config than this folder has. */
export async function dryRun(
  settings: Settings,
  flags: CommonFlags,
  request: DispatchRequest,
): Promise<number> {
  const server = await findServer(settings)
  const found = server
    ? await server.send('POST', '/chat/dispatches/dry-run', request, rehearsal)
    : await rehearseHere(settings, request)
  const { plan, issues, refusal } = found
  const { forecast, cost } = server
    ? { ...found.preview, cost: undefined }
    : await askForecast(settings, flags, request)
  const repository = hideUrlCredentials(request.repository)
  if (server) notify(`This is what the server at ${server.url} would do.`)
  show(
    flags,
    { repository, ...plan, ...(issues && { issues }), forecast },
    `${describePreview({ ...found.preview, forecast }, repository, cost)}\n\n${issues ? describeIssues(issues) : describeOrder(found)}`,
  )
  if (!refusal) return EXIT.completed
  // A file can be checked anywhere, and without a key. A repository that it names must be there.
  if (refusal.code !== 'no_lane' && refusal.code !== 'no_pool' && request.repository !== currentRepository())
    throw new OxfleetError(refusal.code, refusal.message)
  notify(`A real run would be refused: ${refusal.message}`)
  return EXIT.completed
}

/** What can be told from this folder's config, with no server. */
export async function rehearseHere(settings: Settings, request: DispatchRequest): Promise<Rehearsal> {
  const { config, dataDir } = settings
  const { repository, baseRef } = request
  const mirror = new Mirrors(join(dataDir, 'mirrors')).of(repository)
  const plan = await fitPlan(planDispatch(request, config), config, measureAt(request, mirror))
  async function check(): Promise<null> {
    if (!isGitUrl(repository)) await resolveBase(repository, baseRef, mirror)
    checkLanes(plan, config)
    return null
  }
  const refusal = await check().catch((error) =>
    error instanceof OxfleetError ? { code: error.code, message: error.message } : Promise.reject(error),
  )
  const issues = await listIssues(settings, request)
  return rehearse(plan, issues, previewOf(plan, config, issues), refusal)
}

async function listIssues(
  { config, dataDir, env }: Settings,
  { repository, backlog }: DispatchRequest,
): Promise<Issue[]> {
  if (!backlog) return []
  const [{ Forges }, { previewBacklog }] = await Promise.all([
    import('../../shared/forges/forges.ts'),
    import('../../shared/forges/preview-backlog.ts'),
  ])
  const forges = new Forges(config, env, UNCOUNTED)
  return previewBacklog(
    forges,
    new Mirrors(join(dataDir, 'mirrors'), forges.gitEnv).of(repository),
    repository,
    backlog,
  )
}

/** Only the forecast needs what is stored, so a dry run does without it when that cannot be had. */
async function askForecast(settings: Settings, flags: CommonFlags, request: DispatchRequest) {
  if (!hasStoredData(settings)) return { forecast: null, cost: undefined }
  return withServer(flags, ({ client }) =>
    client.send('POST', '/chat/dispatches/preview', request, preview),
  ).then(
    ({ forecast }) => ({ forecast, cost: undefined }),
    (error) => ({ forecast: null, cost: `not known. ${messageOf(error)}` }),
  )
}

const describeIssues = (issues: NonNullable<Rehearsal['issues']>): string =>
  `${table([['ISSUE', 'TITLE'], ...issues.map(({ number, title }) => [`#${number}`, clip(oneLine(title), 100)])])}\n\nSome may be blocked, which is asked only when their turn comes.`

export function describeOrder({ order, plan }: Rehearsal): string {
  const rows = order.map(({ wave, id, profile, title, after }) => [
    wave,
    nameOf(id),
    profile ?? '(a peer)',
    clip(oneLine(title), 60),
    clip(after.map(nameOf).join(', '), 1000),
  ])
  const reasons = plan.decisions.map(({ taskId, reason }) => `${nameOf(taskId)}: ${reason}`)
  return [table([['WAVE', 'TASK', 'PROFILE', 'TITLE', 'AFTER'], ...rows]), ...reasons].join('\n\n')
}
