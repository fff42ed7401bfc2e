import { isDeepStrictEqual } from 'node:util'
import { until } from '../support/until.ts'
import { STEPS } from './workload.ts'

/** Judges from outside: by the repository, the model server's log, the event streams and the process table. */
export async function judge(cluster, kit, workload, readers) {
  const { api, repo } = cluster
  const found = {
    lost: [],
    publishedTwice: [],
    landedWrongly: [],
    stale: [],
    disagreeing: [],
    leaked: [],
    streams: [],
    verify: [],
    replayed: [],
    unbilled: [],
    crashes: cluster.crashes,
  }
  const tally = {
    tasks: 0,
    ...{ opencode: 0, codex: 0, claude: 0, command: 0 },
    landed: 0,
    dispatches: 0,
    leases: 0,
    fenced: 0,
    resumedMidway: 0,
    modelRequests: workload.requests.length,
    events: 0,
    reconnects: 0,
  }
  const branches = repo.branches()
  const progress = new Map()

  for (const { names, ids, land, harness } of workload.chains) {
    for (const name of names) {
      tally.tasks += 1
      tally[harness] += 1
      const own = branches.filter((branch) => branch.endsWith(`-${name}`))
      if (own.length === 0) {
        found.lost.push(
          `${name} has no branch: ${JSON.stringify((await api.children(ids.at(-1))).find(({ taskId }) => taskId === name))}`,
        )
      }
      if (own.length > 1 || own.some((branch) => repo.git('reflog', 'show', branch).includes('\n'))) {
        found.publishedTwice.push(name)
      }
      const commits = repo.git('log', '--format=%H', 'main', '--', name).split('\n').filter(Boolean)
      tally.landed += commits.length
      if (commits.length !== Number(land)) {
        const child = (await api.children(ids.at(-1))).find(({ taskId }) => taskId === name)
        found.landedWrongly.push(
          `${name} is in ${commits.length} commits of main: ${JSON.stringify(child?.landing)}`,
        )
      }
      if (own.length > 0) {
        found.disagreeing.push(...checkSteps(name, repo.git('show', `${own[0]}:${name}`), workload.requests))
      }
    }
    for (const id of ids) {
      tally.dispatches += 1
      const events = await api.events(`/chat/dispatches/${id}/events?follow=false`)
      const reader = await readers.get(id)
      tally.events += events.length
      tally.reconnects += reader.reconnects
      // Landing goes on after a dispatch has ended, and its stream with it.
      const sent = events.filter(({ type }, n) => n < reader.events.length || type !== 'landing.changed')
      if (!isDeepStrictEqual(reader.events, sent)) {
        found.streams.push(`${id}: ${reader.events.length} events were read of ${events.length}`)
      }
      found.stale.push(...checkGenerations(events, tally))
      found.stale.push(...checkRequests(events, workload.requests))
      found.replayed.push(...checkProgress(events, progress, tally))
      // No task here has a reason to fail, even if a resume then made up for it. One that a drain cancels
      // between two leases says so, and has not failed.
      const failed = (await api.children(id)).filter(
        ({ error }) =>
          error &&
          error.code !== 'dependency_failed' &&
          !(error.code === 'drained' && error.message.includes('another lease')),
      )
      found.lost.push(...failed.map(({ taskId, error }) => `${taskId} failed: ${error.message}`))
    }
  }

  if (Number(repo.git('rev-list', '--count', 'main')) !== 1 + tally.landed)
    found.landedWrongly.push('main has commits of no task')

  const leaks = async () => [
    ...(await api.leases()).map(({ id }) => `lease ${id}`),
    ...(await cluster.leftovers()),
  ]
  await until(async () => (await leaks()).length === 0, { timeoutMs: 30_000, everyMs: 500 }).catch(() => {})
  found.leaked.push(...(await leaks()))
  async function usage() {
    const { items } = await api.get('/fleet/lanes')
    const sum = (key) => items.reduce((sum, { usage }) => sum + usage[key], 0)
    return { costUsd: sum('costUsd'), heldUsd: sum('heldUsd') }
  }
  await until(async () => (await usage()).heldUsd === 0, { timeoutMs: 40_000, everyMs: 500 }).catch(() => {})
  const [{ costUsd, heldUsd }, billUsd] = [await usage(), cluster.provider.billedTokens / 1e6 + kit.billUsd()]
  if (heldUsd > 0 || costUsd < billUsd - 1e-6) {
    found.unbilled.push(`${costUsd} is charged and ${heldUsd} held, of a bill of ${billUsd}`)
  }
  const { code, stdout, stderr } = await cluster.cli('verify')
  if (code !== 0) found.verify.push(stdout + stderr)
  found.disagreeing.push(...cluster.provider.faults, ...kit.faults())
  return { found, tally }
}

/** Each step is in the file once and in order. Only a tool call that the model was told was cut short may repeat. */
function checkSteps(name, file, requests) {
  const steps = file.split('\n').map((line) => Number(/^step (\d+) /.exec(line)?.[1]))
  const cutShort = requests.findLast((request) => request.name === name)?.cutShort ?? 0
  const distinct = steps.filter((step, index) => step !== steps[index - 1])
  const isWhole = isDeepStrictEqual(
    distinct,
    Array.from({ length: STEPS }, (_, n) => n + 1),
  )
  return isWhole && steps.length - STEPS <= cutShort ? [] : [`${name} has the steps ${steps}`]
}

/** Output and checkpoints are stored only under the lease that is granted at that moment. */
function checkGenerations(events, tally) {
  const granted = new Map()
  return events.flatMap(({ id, type, childId, data }) => {
    if (type === 'lease.changed') {
      granted.set(childId, data.state === 'granted' ? data.generation : null)
      tally.leases += Number(data.state === 'reserved')
      tally.fenced += Number(data.state === 'released' && data.stopReason === 'host_lost')
    }
    const isWrite = type.startsWith('harness.') || (data.checkpoint && granted.has(childId))
    const claimed = [...(data.text ?? '').matchAll(/generation (\d+)\n/g)].map((match) => Number(match[1]))
    const isStale = !granted.get(childId) || claimed.some((generation) => generation !== granted.get(childId))
    return isWrite && isStale ? [`event ${id} (${type}) came from a lease that was not current`] : []
  })
}

/** A step that a checkpoint holds is never done again. The last one printed before it may have missed it. */
function checkProgress(events, progress, tally) {
  const tasks = new Map()
  return events.flatMap(({ type, childId, data }) => {
    if (type === 'child.created') {
      progress.set(data.taskId, progress.get(data.taskId) ?? { name: data.taskId, printed: 0, saved: 0 })
      tasks.set(childId, progress.get(data.taskId))
    }
    const task = tasks.get(childId)
    if (type === 'lease.changed' && data.state === 'granted') task.printed = 0
    if (data.checkpoint) task.saved = Math.max(task.saved, task.printed - 1)
    if (type !== 'harness.terminal') return []
    return [...data.text.matchAll(/step (\d+) /g)].flatMap(([, digits]) => {
      const step = Number(digits)
      tally.resumedMidway += Number(task.printed === 0 && step > 1)
      task.printed = step
      return step <= task.saved ? [`${task.name} did step ${step} again`] : []
    })
  })
}

/** Once a generation has asked the model, no earlier one does. Only command tasks name theirs in their requests. */
function checkRequests(events, requests) {
  const [from, to] = [events[0], events.at(-1)].map(({ at }) => Date.parse(at))
  return events
    .filter(({ type }) => type === 'child.created')
    .flatMap(({ data: { taskId } }) => {
      const own = requests.filter(({ name, at }) => name === taskId && at >= from && at <= to)
      return own.some(({ generation }, index) => generation < own[index - 1]?.generation)
        ? [`${taskId} asked the model under an old generation`]
        : []
    })
}
