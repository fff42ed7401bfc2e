import { beginTrial, readProgress } from '../../../db/landings/trials.ts'
import type { Commands, Train } from '../../../db/schema/index.ts'
import { findDefaults } from '../../../shared/config/repositories.ts'
import { isOnItsWay } from '../../../shared/contracts/landing.ts'
import { isFinal } from '../../../shared/contracts/phases.ts'
import { succeeds } from '../../../shared/errors/errors.ts'
import { type PackedFiles, packFiles } from '../../../shared/git/pack-files.ts'
import { nextStep, type Trial } from '../../../shared/landing/next-step.ts'
import { needsPerson } from '../../../shared/lifecycle/blockers.ts'
import { clip } from '../../../shared/text/text.ts'
import type { Again, SyncJob } from '../../jobs/sync-job.ts'
import { lineUp, watchRepairs } from './line-up.ts'
import { failIfExpired, sendBack } from './repair.ts'
import { emptyTrain, Round } from './round.ts'

const GIVEN_UP_MS = 300_000
const CAUSE_LENGTH = 1000

const unite = (all: readonly Commands[]): Commands => ({
  setup: [...new Set(all.flatMap(({ setup }) => setup))],
  validate: [...new Set(all.flatMap(({ validate }) => validate))],
})

/** Lands what is asked for on one branch. Each run takes one step, by what is stored and what the target is now. */
export const runQueue: SyncJob = {
  async work(run, id) {
    const round = await Round.open(run, id)
    const again = round.entries.length > 0 ? await takeStep(round) : undefined
    if (round.entries.length === 0) round.cut(0)
    await round.save()
    return round.entries.length > 0 ? again : undefined
  },

  async onSetback(run, id, { error, retryAt }) {
    const round = await Round.open(run, id)
    for (const entry of round.entries.filter(({ state, repairId }) => isOnItsWay(state) && !repairId)) {
      round.set(entry.id, retryAt ? { reason: error.message } : { state: 'paused', reason: error.message })
    }
    await round.save()
    return retryAt ? undefined : GIVEN_UP_MS
  },
}

async function takeStep(round: Round): Promise<Again> {
  const { queue, target } = round
  const { patches, tip } = await target.look(round.entries, round.queue.train)
  for (const [id, patch] of patches) round.set(id, patch)
  if (!tip) {
    const reason = `The repository has no branch "${queue.branch}" to land on.`
    for (const { id } of round.entries) round.set(id, { state: 'failed', reason })
    return undefined
  }
  // Another worker, or a mirror that was deleted, lacks the commits that were made for the line.
  const last = round.train.cars.at(-1)?.commit
  const isWhole = last !== undefined && (await succeeds(target.mirror.git(['cat-file', '-e', last])))
  if (tip === round.train.tip && isWhole) round.cut(round.line.length)
  else round.train = emptyTrain(tip)
  await watchRepairs(round)

  if (queue.pause?.commit !== tip) queue.pause = null
  if (queue.pause) return pauseFor(round, queue.pause.reason)
  const trials = await readTrials(round)
  // Nothing behind a failure is of use until its culprit is found.
  if (!trials.some(({ outcome }) => outcome === 'failed')) await lineUp(round)
  const mishap = trials.find(({ mishap }) => mishap)?.mishap
  if (mishap) return pauseFor(round, `What ${queue.branch} is to become cannot be validated. ${mishap}`)

  const { line } = round
  const culprit = trials.find(({ size, outcome }) => size === 1 && outcome === 'failed')
  const suspectsTarget = culprit !== undefined && isShared(round, culprit.command)
  const step = nextStep({ length: line.length, trials, suspectsTarget }, round.rules)
  if (step.do === 'try') {
    await startTrials(round, step, culprit, trials)
    return target.pollMs
  }
  const [first] = line
  if (step.do === 'pause') {
    const cause = trials.find(({ size }) => size === 0)?.message
    return pauseFor(
      round,
      `${queue.branch} fails by itself at ${tip.slice(0, 10)}, so nothing lands until it is mended. ${cause}`,
    )
  }
  if (step.do === 'land') {
    if (culprit && first && step.size === 1) round.set(first.id, { flaky: culprit.message })
    await land(round, step.size)
  } else if (first && culprit) {
    round.set(
      first.id,
      await sendBack(round.run, queue, { ...first, tip, failure: culprit }).catch(failIfExpired),
    )
    round.cut(0)
  }
  return 0
}

function pauseFor(round: Round, reason: string): Again {
  round.queue.pause = { commit: round.train.tip, reason }
  round.cut(0)
  for (const { id, state, repairId } of round.entries)
    if (isOnItsWay(state) && !repairId) round.set(id, { state: 'paused', reason })
  return round.target.pollMs
}

type Read = Awaited<ReturnType<typeof readTrials>>[number]

async function readTrials({ run, train }: Round) {
  const progress = await readProgress(
    run.store.db,
    train.trials.map(({ childId }) => childId),
  )
  return train.trials.map((trial) => {
    const { state = 'queued', error, result, blockedBy } = progress.get(trial.childId) ?? {}
    const hasFailed = error?.code === 'validation_failed' || error?.code === 'setup_failed'
    const outcome: Trial['outcome'] = state === 'completed' ? 'passed' : hasFailed ? 'failed' : 'running'
    const message = clip(error?.message ?? 'It was cancelled.', 5 * CAUSE_LENGTH)
    return {
      ...trial,
      outcome,
      message,
      size: train.cars.findIndex(({ commit }) => commit === trial.commit) + 1,
      command: result?.validation.find(({ exitCode }) => exitCode !== 0)?.command,
      /** It ended without saying anything of the files. */
      mishap: outcome === 'running' && isFinal(state) ? message : undefined,
      hindrance: blockedBy && needsPerson(blockedBy) ? blockedBy.message : undefined,
    }
  })
}

/** A task's own check may well fail without its work, so only setup and common commands say anything of the target. */
function isShared({ run, queue, entries }: Round, command: string | undefined): boolean {
  if (command === undefined || findDefaults(run.config, queue.repository)?.validate?.includes(command))
    return true
  const using = entries.filter(({ work }) => work.validate.includes(command))
  return using.length > 1 || using.some(({ work }) => work.shared.includes(command))
}

async function startTrials(
  round: Round,
  { sizes, limit }: { sizes: number[]; limit: number },
  culprit: Read | undefined,
  trials: readonly Read[],
): Promise<void> {
  const { queue, target, line, train } = round
  const useless = new Set(
    trials.flatMap(({ size, outcome, childId }) => (outcome === 'running' && size > limit ? childId : [])),
  )
  train.trials = train.trials.filter(({ childId }) => !useless.has(childId))
  const hindrance = trials.find(({ hindrance }) => hindrance)?.hindrance
  for (const { id } of line)
    round.set(id, hindrance ? { state: 'held', reason: hindrance } : { state: 'validating', reason: null })

  const likeId = line[0]?.entry.work.childId
  if (!likeId || sizes.length === 0) return
  // A part of a batch must pass what the whole has failed, or the culprit could land on its own lighter checks.
  const common = trials.flatMap(({ command }) => (command && isShared(round, command) ? command : []))
  const failing = { setup: [], validate: common }
  const planned: (Omit<Train['trials'][number], 'childId'> & { files: PackedFiles | undefined })[] = []
  for (const size of sizes) {
    const commit = line[size - 1]?.commit
    // A repeat is of the very same commands, and the target alone gets the one that failed.
    const { setup, validate } =
      culprit ?? unite([train.carried, failing, ...line.slice(0, size).map(({ entry }) => entry.work)])
    planned.push(
      commit
        ? { commit, setup, validate, files: await packFiles(target.mirror, train.tip, commit) }
        : { commit: train.base, setup, validate: [culprit?.command ?? 'true'], files: undefined },
    )
  }
  await round.save(async (change) => {
    for (const { files, ...trial } of planned)
      train.trials.push({
        ...trial,
        childId: await beginTrial(change, queue, { ...trial, files, likeId, tip: train.tip }),
      })
  })
}

async function land(round: Round, size: number): Promise<void> {
  const { target, train } = round
  const cars = round.line.slice(0, size)
  await round.save()
  const tip = await target.advance(train.tip, cars, (patches) => {
    for (const [id, patch] of patches) round.set(id, patch)
    return round.save()
  })
  const rest = train.cars.slice(size)
  round.train =
    tip && rest.length > 0
      ? {
          tip,
          base: cars.at(-1)?.commit ?? tip,
          cars: rest,
          trials: train.trials.filter((trial) => rest.some(({ commit }) => commit === trial.commit)),
          carried: unite([train.carried, ...cars.map(({ entry }) => entry.work)]),
        }
      : emptyTrain(tip ?? train.tip)
}
