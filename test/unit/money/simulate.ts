import { findUnfunded, openPurse } from '../../../shared/money/spending.ts'
import { seeded } from '../../chaos/random.ts'
import { costOfTask, costOfTurn, countBest } from '../../support/real-size.ts'

/** A prompt cache lasts five minutes, and a turn takes ten seconds. */
const CACHED_FOR_TURNS = 30

/**
 * Spends a ceiling, in dollars, on tasks of `lengths` turns by the real rule. Each task that runs takes a turn in most
 * steps. `history` has the lengths of the repository's earlier tasks.
 */
export function simulate(lengths, ceiling, { concurrency = 8, history = [], seed = 1 } = {}) {
  const { next } = seeded(seed, 'money')
  const account = { id: 'own', ceiling, spent: 0, reserved: 0 }
  const day = { id: 'day', ceiling: Number.POSITIVE_INFINITY, spent: 0, reserved: 0 }
  const past = history.map((turns) => ({ kind: 'task', accountId: 'earlier', cost: costOfTask(turns) }))
  let open = lengths.map((turns, id) => ({
    ...{ id, kind: 'task', accountId: 'own', spent: 0, priority: 0, isAwaited: false, isRunning: false },
    ...{ turns, turn: 0, lastAt: Number.NEGATIVE_INFINITY, isRefused: false },
  }))
  const running = () => open.filter(({ isRunning }) => isRunning)
  const spending = () => ({
    day,
    accounts: [account],
    past,
    begun: open.filter(({ turn, isRunning }) => turn > 0 || isRunning),
    unbegun: open
      .filter(({ turn, isRunning }) => turn === 0 && !isRunning)
      .map((task) => ({ ...task, n: 1 })),
  })

  function startSome() {
    const purse = openPurse(spending(), account)
    const hasRunOut = open.some(({ isRefused }) => isRefused)
    for (const task of open.toSorted((a, b) => b.spent - a.spent)) {
      if (task.isRunning || task.isRefused || running().length >= concurrency) continue
      if (!purse.covers(task) && (purse.isAtWork || (hasRunOut && purse.needOf(task) > purse.left))) continue
      task.isRunning = true
      purse.start(task)
    }
  }

  function takeTurn(task, step) {
    task.isRefused = account.spent + costOfTurn(task.turn + 1, false) + 0.03 > ceiling
    task.isRunning = !task.isRefused
    if (task.isRefused) return
    const cost = costOfTurn(++task.turn, step - task.lastAt < CACHED_FOR_TURNS)
    Object.assign(task, { lastAt: step, spent: task.spent + cost })
    account.spent += cost
    if (task.turn === task.turns) past.push({ kind: 'task', accountId: 'own', cost: task.spent })
  }

  let steps = 0
  for (startSome(); running().length > 0; startSome()) {
    const unfunded = findUnfunded(spending())
    for (const task of running()) {
      if (unfunded.has(task.id)) task.isRunning = false
      else if (next() < 0.85) takeTurn(task, steps)
    }
    open = open.filter(({ turn, turns }) => turn < turns)
    steps += 1
  }
  return {
    finished: lengths.length - open.length,
    best: countBest(lengths, ceiling),
    steps,
    spent: account.spent,
  }
}
