import { join } from 'node:path'
import type { Config } from '../../shared/config/schema.ts'
import type { DispatchRequest } from '../../shared/contracts/dispatch-request.ts'
import { type DispatchReceipt, dispatchReceipt, preview } from '../../shared/contracts/receipts.ts'
import { codeOf, messageOf } from '../../shared/errors.ts'
import { Mirror, repositoryKey } from '../../shared/git/mirror.ts'
import { isGitUrl, resolveBase } from '../../shared/git/resolve-base.ts'
import { checkLanes, type Plan, planDispatch, previewOf } from '../../shared/plan.ts'
import { clip, hideUrlCredentials, oneLine } from '../../shared/text.ts'
import type { Client } from '../client.ts'
import { describePreview, nameOf } from '../progress/describe.ts'
import { EXIT } from '../progress/follow.ts'
import { loadSettings } from '../settings.ts'
import { currentRepository, type Overrides, readTaskFile } from '../task-file.ts'
import { notify, print, printJson, type Say, table } from '../terminal.ts'
import { type FollowFlags, seeThrough } from './see-through.ts'

export async function run(
  file: string,
  flags: FollowFlags & Overrides & { dryRun?: boolean },
): Promise<number> {
  const settings = loadSettings(flags)
  const request = readTaskFile(file, flags)
  async function check(plan: Plan): Promise<void> {
    const { repository, baseRef } = request
    const mirror = new Mirror(join(settings.dataDir, 'mirrors', `${repositoryKey(repository)}.git`))
    if (!isGitUrl(repository)) await resolveBase(repository, baseRef, mirror)
    checkLanes(plan.tasks, settings.config)
  }

  if (flags.dryRun) {
    const plan = planDispatch(request, settings.config)
    if (flags.json) printJson({ repository: hideUrlCredentials(request.repository), ...plan })
    else print(describePlan(plan, request, settings.config))
    await check(plan).catch((error) => {
      // A file can be checked anywhere, and without a key. A repository that it names must be there.
      if (codeOf(error) !== 'no_lane' && request.repository !== currentRepository()) throw error
      notify(`A real run would be refused: ${messageOf(error)}`)
    })
    return EXIT.completed
  }
  return seeThrough(settings, flags, {
    check: () => check(planDispatch(request, settings.config)),
    begin: (client) => announceAndDispatch(client, request, flags.json || flags.detach ? notify : print),
  })
}

/** The server's config decides the defaults, so the server is asked what it would do. */
export async function announceAndDispatch(
  client: Client,
  request: DispatchRequest,
  say: Say,
  key?: string,
): Promise<DispatchReceipt> {
  say(
    describePreview(
      await client.send('POST', '/chat/dispatches/preview', request, preview),
      hideUrlCredentials(request.repository),
    ),
  )
  const dispatch = await client.send('POST', '/chat/dispatches', request, dispatchReceipt, key)
  say(`Dispatch ${dispatch.id}, from ${dispatch.baseRef} at ${dispatch.baseCommit.slice(0, 10)}\n`)
  return dispatch
}

function describePlan(plan: Plan, request: DispatchRequest, config: Config): string {
  const waveOf = new Map(plan.waves.flatMap((ids, index) => ids.map((id) => [id, index + 1])))
  const rows = plan.tasks
    .map((task) => ({ task, wave: waveOf.get(task.id) ?? 0 }))
    .sort((a, b) => a.wave - b.wave || b.task.priority - a.task.priority)
    .map(({ task, wave }) => [
      String(wave),
      nameOf(task.id),
      task.profile,
      clip(oneLine(task.title), 60),
      task.dependsOn.map(nameOf).join(', '),
    ])
  const heading = describePreview(previewOf(plan, config), hideUrlCredentials(request.repository))
  return `${heading}\n\n${table([['WAVE', 'TASK', 'PROFILE', 'TITLE', 'AFTER'], ...rows])}`
}
