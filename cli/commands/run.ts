import { join } from 'node:path'
import type { Client } from '../../client/client.ts'
import type { DispatchRequest } from '../../shared/contracts/dispatch-request.ts'
import { type DispatchReceipt, dispatchReceipt, preview } from '../../shared/contracts/receipts.ts'
import { hasCode, messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import { READS_ONLY } from '../../shared/forges/allowance.ts'
import type { Issue } from '../../shared/forges/forge.ts'
import { measureAt } from '../../shared/git/measure-files.ts'
import { Mirrors } from '../../shared/git/mirror.ts'
import { isGitUrl, resolveBase } from '../../shared/git/resolve-base.ts'
import { fitPlan } from '../../shared/planning/fit-plan.ts'
import { awaitedBy, compareReady, graphOf } from '../../shared/planning/order.ts'
import { type Plan, planDispatch } from '../../shared/planning/plan.ts'
import { checkLanes, previewOf } from '../../shared/planning/preview.ts'
import { rankTasks } from '../../shared/planning/task-graph.ts'
import { clip, hideUrlCredentials, oneLine } from '../../shared/text/text.ts'
import { hasStoredData, withServer } from '../fleet/connect.ts'
import { currentRepository } from '../input/find-repository.ts'
import { type BacklogFlags, type Overrides, readTaskFile, toBacklogRequest } from '../input/requests.ts'
import { loadSettings, type Settings } from '../input/settings.ts'
import { describePreview, nameOf } from '../output/describe.ts'
import { EXIT, notify, print, type Say, show, table } from '../output/terminal.ts'
import { type FollowFlags, seeThrough } from './see-through.ts'

type RunFlags = FollowFlags & Overrides & BacklogFlags & { dryRun?: boolean; backlog?: boolean }

export async function run(file: string | undefined, flags: RunFlags): Promise<number> {
  const settings = loadSettings(flags)
  const { config, dataDir } = settings
  const request = await readRequest(file, flags)
  const { repository, baseRef, backlog } = request
  const mirrorsIn = join(dataDir, 'mirrors')

  /** The issues that a backlog could take now. */
  async function listIssues(): Promise<Issue[]> {
    if (!backlog) return []
    const [{ Forges }, { previewBacklog }] = await Promise.all([
      import('../../shared/forges/forges.ts'),
      import('../../shared/forges/preview-backlog.ts'),
    ])
    const forges = new Forges(config, settings.env, READS_ONLY)
    return previewBacklog(forges, new Mirrors(mirrorsIn, forges.gitEnv).of(repository), repository, backlog)
  }
  const makePlan = async () =>
    fitPlan(planDispatch(request, config), config, measureAt(request, new Mirrors(mirrorsIn).of(repository)))
  async function check(plan: Plan): Promise<void> {
    if (!isGitUrl(repository)) await resolveBase(repository, baseRef, new Mirrors(mirrorsIn).of(repository))
    checkLanes(plan, config)
  }

  if (flags.dryRun) {
    const plan = await makePlan()
    const issues = (await listIssues()).slice(0, backlog?.limit)
    const listed = backlog && { issues: issues.map(({ number, title, url }) => ({ number, title, url })) }
    const { forecast, cost } = await askForecast(settings, flags, request)
    const heading = describePreview(
      { ...previewOf(plan, config, issues), forecast },
      hideUrlCredentials(repository),
      cost,
    )
    show(
      flags,
      { repository: hideUrlCredentials(repository), ...plan, ...listed, forecast },
      `${heading}\n\n${backlog ? describeIssues(issues) : describeOrder(plan)}`,
    )
    await check(plan).catch((error) => {
      // A file can be checked anywhere, and without a key. A repository that it names must be there.
      if (!hasCode(error, 'no_lane') && !hasCode(error, 'no_pool') && repository !== currentRepository())
        throw error
      notify(`A real run would be refused: ${messageOf(error)}`)
    })
    return EXIT.completed
  }
  return seeThrough(settings, flags, {
    check: () => makePlan().then(check).then(listIssues),
    begin: (client) => announceAndDispatch(client, request, flags.json || flags.detach ? notify : print),
  })
}

/** Only the forecast needs what is stored, so a dry run does without it when that cannot be had. */
async function askForecast(settings: Settings, flags: RunFlags, request: DispatchRequest) {
  if (!settings.env.OXFLEET_URL && !hasStoredData(settings)) return { forecast: null, cost: undefined }
  return withServer(flags, ({ client }) =>
    client.send('POST', '/chat/dispatches/preview', request, preview),
  ).then(
    ({ forecast }) => ({ forecast, cost: undefined }),
    (error) => ({ forecast: null, cost: `not known. ${messageOf(error)}` }),
  )
}

async function readRequest(file: string | undefined, flags: RunFlags): Promise<DispatchRequest> {
  if (flags.backlog && file === undefined) return toBacklogRequest(flags)
  if (flags.backlog || file === undefined)
    throw new OxfleetError('bad_usage', 'Give either a task file or --backlog.')
  const { label, allIssues, limit, base, validate, profile } = flags
  const noProve = flags.prove === false || undefined
  const given = { label, 'all-issues': allIssues, limit, base, validate, profile, 'no-prove': noProve }
  const [stray] = Object.entries(given).find(([, value]) => value !== undefined) ?? []
  if (stray) throw new OxfleetError('bad_usage', `--${stray} goes with --backlog, not with a task file.`)
  return readTaskFile(file, flags)
}

/** The server's config decides the defaults, so the server is asked what it would do. */
export async function announceAndDispatch(
  client: Client,
  request: DispatchRequest,
  say: Say,
): Promise<DispatchReceipt> {
  await client.send('POST', '/chat/dispatches/preview', request, preview).then(
    (preview) => say(describePreview(preview, hideUrlCredentials(request.repository))),
    (error) => (hasCode(error, 'forge_throttled') ? notify(messageOf(error)) : Promise.reject(error)),
  )
  const dispatch = await client.send('POST', '/chat/dispatches', request, dispatchReceipt)
  say(`Dispatch ${dispatch.id}, from ${dispatch.baseRef} at ${dispatch.baseCommit.slice(0, 10)}\n`)
  return dispatch
}

const describeIssues = (issues: readonly Issue[]): string =>
  `${table([['ISSUE', 'TITLE'], ...issues.map(({ number, title }) => [`#${number}`, clip(oneLine(title), 100)])])}\n\nSome may be blocked, which is asked only when their turn comes.`

function describeOrder(plan: Plan): string {
  const ranks = rankTasks(graphOf(plan.tasks))
  const rows = plan.tasks
    .map((task) => ({
      task,
      priority: task.priority,
      isDeferred: false,
      attempt: 0,
      wave: 1,
      chain: 1,
      ...ranks.get(task.id),
    }))
    .sort((a, b) => a.wave - b.wave || compareReady(a, b))
    .map(({ task, wave }) => [
      wave,
      nameOf(task.id),
      task.forPeers ? '(a peer)' : task.profile,
      clip(oneLine(task.title), 60),
      clip(awaitedBy(task).map(nameOf).join(', '), 1000),
    ])
  const reasons = plan.decisions.map(({ taskId, reason }) => `${nameOf(taskId)}: ${reason}`)
  return [table([['WAVE', 'TASK', 'PROFILE', 'TITLE', 'AFTER'], ...rows]), ...reasons].join('\n\n')
}
