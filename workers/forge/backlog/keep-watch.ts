import { acceptDispatch } from '../../../db/dispatches/accept-dispatch.ts'
import { wakeBacklog } from '../../../db/forges/backlogs.ts'
import { readRounds, readWatchDay } from '../../../db/forges/read-watches.ts'
import { getWatch, listSpenders, moveToToday, noteWatchError } from '../../../db/forges/watches.ts'
import type { WatchRow } from '../../../db/schema/index.ts'
import { keepLookout } from '../../../db/talk/lookouts.ts'
import { locate } from '../../../shared/config/repositories.ts'
import { checkLabels, readBacklog } from '../../../shared/forges/backlog.ts'
import { findRetryTime, type Round } from '../../../shared/forges/watch-rules.ts'
import { listClaimRefs } from '../../../shared/git/claim-refs.ts'
import { listRecentRefs } from '../../../shared/git/remote-refs.ts'
import { isWithin, nextMidnight } from '../../../shared/units/calendar.ts'
import { toUsd } from '../../../shared/units/money.ts'
import type { Run, SyncJob } from '../../jobs/sync-job.ts'
import { type Remote, reach } from '../remote/remote.ts'
import { chooseIssues } from './choose-issues.ts'

const TROUBLED_POLLS = 10
const DEFAULT_POLL_MS = 30_000

const untilMidnight = (): number => nextMidnight(Date.now()) - Date.now()

/** Makes a backlog dispatch, a round, whenever there is an issue to take and none that takes them. While there is none it only reads. */
export const keepWatch: SyncJob = {
  async work(run, id) {
    const watch = await getWatch(run.store.db, id)
    const isSpending = await turnDay(run, watch)
    const { last, ended } = await readRounds(run.store.db, watch)
    if (watch.stoppedAt) {
      if (last && !last.finishedAt) await run.change(null, (change) => wakeBacklog(change, last.id))
      return isSpending ? untilMidnight() : undefined
    }
    const remote = reach(run, watch.request.repository, { isRoutine: true })
    // Somebody may tell it to leave an issue before it has taken any.
    await run.change(null, (change) =>
      keepLookout(change, { ...watch, repository: watch.request.repository }),
    )
    const hasHandedOver = !last || last.finishedAt || !(last.isOpen || last.error)
    const isFree =
      hasHandedOver && isWithin(watch.hours, Date.now()) && !(await readWatchDay(run.store.db, watch)).isSpent
    if (isFree && !(await isBackingOff(remote, ended)) && (await hasWork(remote, watch))) {
      const key = `watch ${id} after ${last?.id}`
      const request = { ...watch.request, costCeilingUsd: toUsd(watch.ceiling) }
      await acceptDispatch({ ...run, store: { ...run.store, by: watch.by } }, request, {
        idempotencyKey: key,
        requestDigest: key,
        watchId: id,
      })
    }
    if (watch.error) await run.change(null, (change) => noteWatchError(change, id, null))
    return Math.min(remote.pollMs, untilMidnight())
  },

  /** It never gives up. */
  async onSetback(run, id, { error }) {
    const { request } = await getWatch(run.store.db, id)
    if (error.code !== 'forge_throttled')
      await run.change(null, (change) => noteWatchError(change, id, error))
    const pollMs = 1000 * (locate(run.config, request.repository)?.forge.pollSeconds ?? 0) || DEFAULT_POLL_MS
    return Math.min(TROUBLED_POLLS * pollMs, untilMidnight())
  },
}

/** Gives whether any of its dispatches is open. */
async function turnDay(run: Run, watch: WatchRow): Promise<boolean> {
  const spenders = await listSpenders(run.store.db, watch, Date.now())
  const behind = spenders.filter(({ isCurrent }) => !isCurrent)
  if (behind.length > 0) await run.change(behind, (change) => moveToToday(change, watch, behind))
  return spenders.some(({ finishedAt }) => !finishedAt)
}

/** A base that was broken is tried again as soon as it has moved. */
async function isBackingOff({ mirror, url, pollMs }: Remote, ended: readonly Round[]): Promise<boolean> {
  const [[last], retryAt] = [ended, findRetryTime(ended, pollMs)]
  if (!last || !retryAt || +retryAt <= Date.now()) return false
  if (last.error?.code !== 'base_broken') return true
  const tip = (await listRecentRefs(mirror, url, pollMs)).get(
    `refs/heads/${last.baseRef.replace(/^refs\/heads\//, '')}`,
  )
  return (tip ?? last.baseCommit) === last.baseCommit
}

async function hasWork({ forge, mirror, url, pollMs }: Remote, { request }: WatchRow): Promise<boolean> {
  const labels = request.backlog?.labels ?? []
  const issues = await readBacklog(forge.issues, { labels })
  // A label that was renamed must not pass for a quiet day.
  if (issues.length === 0) return checkLabels(forge.issues, labels, 'labels').then(() => false)
  const isAnyFree = async (maxAgeMs: number) =>
    (
      await chooseIssues(
        forge.issues,
        { issues, claimed: await listClaimRefs(mirror, url, maxAgeMs), tried: [] },
        1,
      )
    ).chosen.length > 0
  return (await isAnyFree(pollMs)) && isAnyFree(0)
}
