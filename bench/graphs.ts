import assert from 'node:assert/strict'
import { orderTasks } from '../shared/planning/task-graph.ts'
import { seeded } from '../test/chaos/random.ts'
import { sh } from '../test/support/api.ts'
import { startFleet } from '../test/support/project.ts'
import { median, spread, target } from './figures.ts'

const TASKS = 100
const SLOTS = 15
const SEEDS = [1, 2, 3, 4, 5]
const [SHORTEST, LONGEST] = [3, 30]

/** Each task depends on up to three earlier ones, and its seconds are spread evenly over a logarithmic scale. */
function makeGraph(seed) {
  const random = seeded(seed, 'graph').next
  return Array.from({ length: TASKS }, (_, n) => ({
    id: `t${n}`,
    dependsOn: [
      ...new Set(
        Array.from({ length: n === 0 ? 0 : Math.floor(random() * 4) }, () => `t${Math.floor(random() * n)}`),
      ),
    ],
    seconds: Number((SHORTEST * (LONGEST / SHORTEST) ** random()).toFixed(1)),
  }))
}

function lowerBound(graph) {
  const ends = new Map()
  for (const { id, dependsOn, seconds } of graph)
    ends.set(id, seconds + Math.max(0, ...dependsOn.map((id) => ends.get(id))))
  return Math.max(...ends.values(), graph.reduce((sum, { seconds }) => sum + seconds, 0) / SLOTS)
}

/** Worked out, with no overhead at all: a wave begins when the one before has ended. */
function waveByWave(graph) {
  const lengths = orderTasks(graph).map((wave) => {
    const slots = Array(SLOTS).fill(0)
    for (const { seconds } of wave) slots[slots.indexOf(Math.min(...slots))] += seconds
    return Math.max(...slots)
  })
  return lengths.reduce((sum, length) => sum + length)
}

export async function graphs() {
  console.log(
    `graphs: ${TASKS} tasks that sleep ${SHORTEST} to ${LONGEST} s and write a file, on ${SLOTS} slots`,
  )
  const fleet = await startFleet({ config: { budgets: { chatConcurrency: SLOTS } } })
  const [ours, waved] = [[], []]
  try {
    for (const seed of SEEDS) {
      const graph = makeGraph(seed)
      const tasks = graph.map(({ id, dependsOn, seconds }) =>
        sh(id, `sleep ${seconds}; touch ${id}`, { dependsOn }),
      )
      const { id } = await fleet.api.dispatch({ tasks })
      await fleet.api.events(`/chat/dispatches/${id}/events?output=false`)
      const { state, createdAt, finishedAt } = await fleet.api.receipt(id)
      assert.equal(state, 'completed')
      const [wall, bound, inWaves] = [
        (Date.parse(finishedAt) - Date.parse(createdAt)) / 1000,
        lowerBound(graph),
        waveByWave(graph),
      ]
      console.log(
        `  seed ${seed}: ${wall.toFixed(1)} s, bound ${bound.toFixed(1)} s, wave by wave ${inWaves.toFixed(1)} s`,
      )
      ours.push(wall / bound)
      waved.push(inWaves / bound)
    }
  } finally {
    await fleet.close()
  }
  console.log(`  Oxfleet: ${spread(ours, 'times the bound')}`)
  console.log(`  Wave by wave, worked out with no overhead: ${spread(waved, 'times the bound')}`)
  target('at most 1.15 times the bound', median(ours) <= 1.15)
}
