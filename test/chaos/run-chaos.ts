import { pause } from '../../shared/runtime/timing.ts'
import { isFinal } from '../support/api.ts'
import { startCluster } from '../support/cluster.ts'
import { SPEAKERS, startHarnessKit } from '../support/harnesses.ts'
import { laneFor } from '../support/provider.ts'
import { until } from '../support/until.ts'
import { faultsOf } from './faults.ts'
import { judge } from './judge.ts'
import { seeded } from './random.ts'
import { startWorkload } from './workload.ts'

/** More at once, and two cores do nothing but start processes. */
const FAULTS_AT_ONCE = 3

const config = {
  recovery: { checkpointSeconds: 0.5, hostTimeoutSeconds: 5, maxHostLosses: 1000 },
  budgets: { dispatchCostUsd: 1000, dailyCostUsd: 100_000 },
}

export async function runChaos({ seed, faults, onFault = () => {} }) {
  const workers = ['admission', 'provisioning', 'monitoring', 'forge'].flatMap((role) => [[role], [role]])
  const kit = await startHarnessKit()
  const profiles = ['codex', 'claude'].map((name) => ({ name, ...SPEAKERS[name].profile }))
  const cluster = await startCluster({
    config: ({ provider, repo }) => ({
      ...{ ...config, profiles, lanes: [laneFor(provider), ...kit.lanes] },
      // By this, whatever a sandbox leaves running is found.
      repositories: [{ url: repo.path, env: { ORIGIN: repo.path } }],
    }),
    ...{ env: kit.env, apis: 2, workers, hosts: 3 },
  })
  const giveUp = new AbortController()
  try {
    const workload = startWorkload(cluster, kit, seeded(seed, 'work'))
    const readers = new Map()
    const cuts = seeded(seed, 'readers')
    const follow = () => {
      for (const id of workload.chains.flatMap(({ ids }) => ids)) {
        if (!readers.has(id)) readers.set(id, readWithCuts(cluster, id, cuts, giveUp.signal))
      }
    }
    const following = setInterval(follow, 100).unref()
    await until(() => workload.requests.length > 0)

    const injected = await injectFaults(
      faultsOf(cluster, workload, seeded(seed, 'details')),
      faults,
      seeded(seed, 'faults'),
      onFault,
    )
    await workload.finish()
    clearInterval(following)
    follow()
    await Promise.race([Promise.all(readers.values()), pause(30_000, giveUp.signal)])
    giveUp.abort()
    // Closing the cluster adds to `found.crashes`.
    return { injected, ...(await judge(cluster, kit, workload, readers)) }
  } finally {
    giveUp.abort()
    await cluster.close().finally(kit.close)
  }
}

/** Deals the faults from a shuffled deck in which each kind comes first once, so that even a short run has them all. */
async function injectFaults(kinds, count, random, onFault) {
  const shuffled = (cards) =>
    cards
      .map((card) => [random.next(), card])
      .sort(([a], [b]) => a - b)
      .map(([, card]) => card)
  const deck = shuffled(kinds)
  const injected = Object.fromEntries(kinds.map(({ name }) => [name, 0]))
  const broken = new Map()
  for (let n = 1; n <= count; n++) {
    if (deck.length === 0) deck.push(...shuffled(kinds.flatMap((kind) => Array(kind.weight).fill(kind))))
    const { name, targets, inject } = deck.shift()
    const target = random.pick(targets)
    await pause(random.between(200, 2200))
    while (broken.has(target) || broken.size >= FAULTS_AT_ONCE) await Promise.race(broken.values())
    injected[name] += 1
    onFault(n, name)
    broken.set(
      target,
      inject(target).finally(() => broken.delete(target)),
    )
  }
  await Promise.all(broken.values())
  return injected
}

/** Follows a dispatch's events, hanging up at random and going on at either API. */
async function readWithCuts(cluster, id, random, signal) {
  const reader = { events: [], reconnects: 0 }
  const hasEnded = () => reader.events.some(({ type, data }) => type === 'dispatch.changed' && isFinal(data))
  while (!hasEnded() && !signal.aborted) {
    const options = {
      events: reader.events,
      after: reader.events.at(-1)?.frame.id,
      stop: () => random.next() < 0.05,
      signal,
    }
    await random
      .pick(cluster.clients)
      .events(`/chat/dispatches/${id}/events`, options)
      .catch(() => {})
    reader.reconnects += 1
    await pause(100)
  }
  return reader
}
