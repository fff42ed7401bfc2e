import { join } from 'node:path'
import { total } from '../shared/money/forecast.ts'
import { formatUsd } from '../shared/units/money.ts'
import { costOfTask, countBest, mixedLengths } from '../test/support/real-size.ts'
import { startRealSizeFleet, tasksOf } from '../test/support/real-size-fleet.ts'
import { makeRepository } from '../test/support/repository.ts'
import { target } from './figures.ts'

const SEEDS = [1, 2, 3, 4, 5]
const TASKS = 12
/** As shares of what all the tasks need. */
const CEILINGS = [0.5, 0.8]

const needOf = (lengths) => total(lengths.map(costOfTask))

export async function money() {
  console.log(`money: OpenCode on tasks of real size, 8 at a time, each run in a repository with no history`)
  const { fleet, spend, close } = await startRealSizeFleet()
  let runs = 0
  async function run(lengths, costCeilingUsd) {
    const repository = makeRepository(join(fleet.folder, `repository-${++runs}`)).path
    const spent = await spend({ repository, tasks: tasksOf(lengths), costCeilingUsd })
    if (spent.finished < lengths.length) await fleet.api.post(`/chat/dispatches/${spent.id}/cancel`)
    return { ...spent, costCeilingUsd, best: countBest(lengths, costCeilingUsd) }
  }

  try {
    const equal = Array(8).fill(45)
    const { finished, billUsd } = await run(equal, 10)
    target(
      `8 tasks of 45 turns on $10: ${finished} finished, ${formatUsd(billUsd)} billed`,
      finished >= 4 && billUsd >= 9 && billUsd <= 10,
    )
    const [free, twice] = [await run(equal, 1000), await run(equal, 2 * needOf(equal))]
    target(
      `on twice what they need: ${twice.seconds.toFixed(1)} s, and ${free.seconds.toFixed(1)} s with no ceiling`,
      twice.seconds <= 1.1 * free.seconds,
    )

    const mixed = []
    for (const share of CEILINGS) {
      const results = []
      for (const lengths of SEEDS.map((seed) => mixedLengths(seed, TASKS)))
        results.push(await run(lengths, share * needOf(lengths)))
      const each = results.map(({ finished, best }) => `${finished}/${best}`).join(', ')
      console.log(
        `  ${TASKS} tasks of 20 to 70 turns on ${100 * share}% of what they need, finished/best: ${each}`,
      )
      mixed.push(...results)
    }
    const sum = (key) => total(mixed.map((result) => result[key]))
    const [ofBest, used] = [sum('finished') / sum('best'), sum('billUsd') / sum('costCeilingUsd')]
    target(
      `${sum('finished')} finished of the best possible ${sum('best')} (${(100 * ofBest).toFixed(0)}%), with ${(100 * used).toFixed(0)}% of the money`,
      ofBest >= 0.7 && mixed.every(({ billUsd, costCeilingUsd }) => billUsd <= costCeilingUsd),
    )
  } finally {
    await close()
  }
}
