import type { Client } from '../../client/client.ts'
import type { DispatchRequest } from '../../shared/contracts/dispatch-request.ts'
import { type DispatchReceipt, dispatchReceipt, preview } from '../../shared/contracts/receipts.ts'
import { hasCode, messageOf, OxfleetError } from '../../shared/errors/errors.ts'
import { hideUrlCredentials } from '../../shared/text/text.ts'
import { aimAtOrigin } from '../input/aim-at-origin.ts'
import {
  type BacklogFlags,
  type Overrides,
  readTaskFile,
  toBacklogRequest,
  toTasksRequest,
} from '../input/requests.ts'
import { loadSettings } from '../input/settings.ts'
import { describePreview } from '../output/describe.ts'
import { notify, print, type Say } from '../output/terminal.ts'
import { dryRun, rehearseHere } from './dry-run.ts'
import { withWholeGoalId } from './find-receipt.ts'
import { type FollowFlags, seeThrough } from './see-through.ts'
import { beginWatch, type WatchFlags } from './watch.ts'

type RunFlags = FollowFlags &
  Overrides &
  BacklogFlags &
  WatchFlags & { dryRun?: boolean; backlog?: boolean; origin?: boolean; prompt?: string[] }

export async function run(file: string | undefined, flags: RunFlags): Promise<number> {
  const given = {
    settings: loadSettings(flags),
    request: await readRequest(file, await withWholeGoalId(flags)),
  }
  const { settings, request } = flags.origin ? await aimAtOrigin(given.settings, given.request) : given
  if (flags.dryRun) return dryRun(settings, flags, request)
  if (flags.watch) return beginWatch(settings, flags, request)
  return seeThrough(settings, flags, {
    async check() {
      const { refusal } = await rehearseHere(settings, request)
      if (refusal) throw new OxfleetError(refusal.code, refusal.message)
    },
    begin: (client) => announceAndDispatch(client, request, flags.json || flags.detach ? notify : print),
  })
}

async function readRequest(file: string | undefined, flags: RunFlags): Promise<DispatchRequest> {
  if (flags.hours !== undefined && !flags.watch)
    throw new OxfleetError('bad_usage', '--hours goes with --watch.')
  if (flags.watch && flags.limit !== undefined)
    throw new OxfleetError(
      'bad_usage',
      '--limit cannot go with --watch, which --cost-ceiling limits for each day.',
    )
  const { label, allIssues, limit, watch, prompt, backlog } = flags
  if ([file, prompt, backlog].filter((source) => source !== undefined).length !== 1)
    throw new OxfleetError('bad_usage', 'Give one of a task file, "-" for stdin, --prompt and --backlog.')
  if (flags.columns !== undefined && file === undefined)
    throw new OxfleetError('bad_usage', '--columns goes with a task file.')
  if (backlog) return toBacklogRequest(flags)
  const noProve = flags.prove === false || undefined
  const given = { label, 'all-issues': allIssues, limit, 'no-prove': noProve, watch }
  const [stray] = Object.entries(given).find(([, value]) => value !== undefined) ?? []
  if (stray) throw new OxfleetError('bad_usage', `--${stray} goes with --backlog, not with a task file.`)
  return file === undefined
    ? toTasksRequest(
        (prompt ?? []).map((prompt) => ({ prompt })),
        flags,
      )
    : readTaskFile(file, flags)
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
