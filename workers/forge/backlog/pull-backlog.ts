import { isDeepStrictEqual } from 'node:util'
import { beginProof } from '../../../db/dispatches/backlog-work.ts'
import { findBacklog, findProof, listTried, type Tried, updateBacklog } from '../../../db/forges/backlogs.ts'
import { wantClaim } from '../../../db/forges/claims.ts'
import { readWatchDay } from '../../../db/forges/read-watches.ts'
import { getWatch } from '../../../db/forges/watches.ts'
import { addProposals } from '../../../db/goals/proposals.ts'
import { countUnreviewed } from '../../../db/pull-requests/pull-requests.ts'
import type { BacklogRow, DispatchRow } from '../../../db/schema/index.ts'
import type { Change } from '../../../db/store/change.ts'
import { getDispatchRow } from '../../../db/store/rows.ts'
import { pullRequestRules } from '../../../shared/config/repositories.ts'
import { isFinal } from '../../../shared/contracts/phases.ts'
import {
  type BacklogStatus,
  type Blocker,
  blockedBy,
  type Failure,
} from '../../../shared/contracts/receipts.ts'
import { checkLabels, isWanted, readBacklog } from '../../../shared/forges/backlog.ts'
import type { Forge } from '../../../shared/forges/contract/forge.ts'
import { listClaimRefs } from '../../../shared/git/claim-refs.ts'
import { awaitingReviewers, pausedFor } from '../../../shared/lifecycle/blockers.ts'
import { isWithin } from '../../../shared/units/calendar.ts'
import type { Again, Run, Setback, SyncJob } from '../../jobs/sync-job.ts'
import { draftProposals } from '../goals/draft-proposals.ts'
import { reach } from '../remote/remote.ts'
import { assessBacklog, chooseIssues } from './choose-issues.ts'

const PROVING = 'It first checks that setup and validation pass on the base commit.'

const describeWait = (why: Blocker | null | undefined): Blocker =>
  why
    ? { ...why, message: `${PROVING} ${why.message}` }
    : blockedBy('dependency_not_ready', PROVING, { resource: 'proof' })

/** Whether issues may be taken. A base that fails ends the backlog before the forge has been told anything. */
async function proveBase(run: Run, dispatch: DispatchRow, { prove, defaults }: BacklogRow): Promise<boolean> {
  if (!prove || defaults.setup.length + defaults.validate.length === 0) return true
  const proof = await findProof(run.store.db, dispatch.id)
  if (proof?.state === 'completed') return true
  await run.change(dispatch, async (change) => {
    if (proof && isFinal(proof.state)) {
      const cause = proof.error ? `${proof.error.code}: ${proof.error.message}` : 'The check was cancelled.'
      const isBroken = proof.error?.code === 'setup_failed' || proof.error?.code === 'validation_failed'
      const [code, what] = isBroken
        ? (['base_broken', 'does not pass by itself'] as const)
        : (['base_unchecked', 'could not be checked'] as const)
      const message = `The base commit ${dispatch.baseCommit.slice(0, 10)} ${what}. ${cause}`
      await updateBacklog(change, dispatch, { isOpen: false, error: { code, message } })
    } else if (
      (await updateBacklog(change, dispatch, { blockedBy: describeWait(proof?.blockedBy) })) &&
      !proof
    ) {
      await beginProof(change, dispatch.id, defaults)
    }
  })
  return false
}

const LEFT_KEPT = 100
/** The end of a proof calls for its backlog. This only keeps the reason for the wait fresh. */
const PROOF_MS = 5000

/** The dispatch loop: it wants a claim on the next issues whenever there is capacity, until none is left. */
export const pullBacklog: SyncJob = {
  async work(run, id) {
    const { db } = run.store
    const [dispatch, backlog, tried] = await Promise.all([
      getDispatchRow(db, id),
      findBacklog(db, id),
      listTried(db, id),
    ])
    if (!backlog?.status.isOpen) return undefined
    if (!(await proveBase(run, dispatch, backlog))) return PROOF_MS
    const { capacity, claiming, unbegun, isFull, isIdle, awaitsPerson, breakdown } = assessBacklog(tried, {
      ...dispatch,
      ...backlog,
    })
    const watch = dispatch.watchId ? await getWatch(db, dispatch.watchId) : undefined
    const isOffDuty =
      watch &&
      (watch.stoppedAt !== null ||
        !isWithin(watch.hours, Date.now()) ||
        (await readWatchDay(db, watch)).isSpent)
    const close = (error: Failure | null = null) =>
      run
        .change(dispatch, (change) => updateBacklog(change, dispatch, { isOpen: false, error }))
        .then(() => undefined)
    // A goal's proposals wait until the work is done.
    if (isFull ? !dispatch.goalId : breakdown) return close(isFull ? null : breakdown)
    if (watch && !isDeepStrictEqual(watch.request.backlog?.labels, backlog.labels)) return close()

    const { forge, mirror, url, pollMs } = reach(run, dispatch.repository)
    if ((isFull || isOffDuty) && isIdle) return drain(run, forge, { dispatch, backlog, tried }, [])
    const paused = dispatch.pausedBy && pausedFor(dispatch.pausedBy)
    // A claim that waits for the forge says so here, and may have since the backlog was read.
    const standing = async ({ tx }: Change) => ({
      blockedBy: claiming > 0 ? ((await findBacklog(tx, id))?.status.blockedBy ?? null) : paused,
    })
    if (capacity <= 0 || isOffDuty) {
      await run.change(dispatch, async (change) => updateBacklog(change, dispatch, await standing(change)))
      return pollMs
    }
    const reviewers = await findReviewCapacity(run, dispatch, unbegun)
    const issues = await readBacklog(forge.issues, backlog)
    // A dispatch takes an issue once, so one that is wanted again is left to the watch's next.
    const isBack = ({ issue, claim, child }: Tried) =>
      claim === 'released' &&
      child !== 'completed' &&
      issues.some((one) => one.number === issue && isWanted(one, backlog.labels))
    if (watch && tried.some(isBack)) return close()
    const survey = { issues, tried, claimed: await listClaimRefs(mirror, url, isIdle ? 0 : pollMs) }
    // Even with no capacity at the reviewers' it looks for one issue, since with none it has drained.
    const sought = Math.max(1, Math.min(capacity, reviewers.capacity))
    const { chosen, left } = await chooseIssues(forge.issues, survey, sought)

    if (chosen.length > 0 || !isIdle) {
      const isCrowded = chosen.length > 0 && reviewers.capacity <= 0
      const holdUp = isCrowded ? reviewers.blocker : chosen.length === 0 ? awaitsPerson : undefined
      await run.change(dispatch, async (change) => {
        const patch = holdUp ? { blockedBy: holdUp } : await standing(change)
        const isOpen = await updateBacklog(change, dispatch, patch)
        // It may have been paused while the forge was being read.
        if (!isOpen || isCrowded || (await getDispatchRow(change.tx, id)).pausedBy) return
        for (const wanted of chosen) await wantClaim(change, dispatch, wanted)
      })
      return pollMs
    }

    // A label that was renamed or deleted must not pass for a backlog that is done.
    await checkLabels(forge.issues, backlog.labels, 'backlog.labels')
    return drain(run, forge, { dispatch, backlog, tried }, left)
  },
  onSetback: holdUpBacklog,
}

/** Ends a backlog whose work is done, with next issues for its goal. A watch's that took nothing has no news to draft from. */
async function drain(
  run: Run,
  forge: Forge,
  { dispatch, backlog, tried }: { dispatch: DispatchRow; backlog: BacklogRow; tried: readonly Tried[] },
  left: BacklogStatus['left'],
): Promise<Again> {
  const { id, goalId, watchId } = dispatch
  const hasNews = !watchId || tried.some(({ childId }) => childId)
  const drafting =
    goalId && hasNews ? await draftProposals(run, forge, { goalId, backlog, tried }) : undefined
  await run.change(dispatch, async (change) => {
    const drafted = drafting ? { proposals: drafting.drafts.length, error: drafting.error } : null
    const wasOpen = await updateBacklog(change, dispatch, {
      isOpen: false,
      left: left.slice(0, LEFT_KEPT),
      drafted,
    })
    if (wasOpen && goalId && drafting) await addProposals(change, { goalId, dispatchId: id }, drafting.drafts)
  })
  return undefined
}

/** Says why the backlog waits, or, when patience is at an end, stops it. */
export async function holdUpBacklog(
  run: Run,
  dispatchId: string,
  { error, retryAt }: Setback,
): Promise<Again> {
  const dispatch = await getDispatchRow(run.store.db, dispatchId)
  const patch = retryAt
    ? {
        blockedBy: blockedBy('forge_unavailable', error.message, {
          resource: error.code,
          retryAt: retryAt.toISOString(),
        }),
      }
    : { isOpen: false, error }
  await run.change(dispatch, (change) => updateBacklog(change, dispatch, patch))
  return undefined
}

async function findReviewCapacity(
  { store, config }: Run,
  { repository, forgeRepository: key }: DispatchRow,
  unbegun: number,
) {
  const { maxOpen } = pullRequestRules(config, repository)
  if (!maxOpen || !key) return { capacity: Number.POSITIVE_INFINITY, blocker: null }
  const used = unbegun + ((await countUnreviewed(store.db, [key])).get(key) ?? 0)
  return { capacity: maxOpen - used, blocker: awaitingReviewers(key, maxOpen, used) }
}
