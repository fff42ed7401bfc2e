import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { orderTasks } from '../../shared/planning/task-graph.ts'

describe('ordering tasks', () => {
  it('puts each task in the wave after its last dependency, or names a cycle that is really there', () => {
    const graphs = fc.array(fc.array(fc.nat(11), { maxLength: 2 }), { minLength: 1, maxLength: 12 })
    const property = fc.property(graphs, fc.boolean(), (edges, isAcyclic) => {
      const tasks = edges.map((to, n) => ({
        id: `t${n}`,
        dependsOn: to.filter((m) => m < (isAcyclic ? n : edges.length)).map((m) => `t${m}`),
      }))
      let waves
      try {
        waves = orderTasks(tasks)
      } catch (error) {
        const cycle = error.message.split('cycle: ')[1].split(' → ')
        expect([isAcyclic, cycle[0]]).toEqual([false, cycle.at(-1)])
        for (const [n, id] of cycle.slice(1).entries()) {
          expect(tasks.find((task) => task.id === cycle[n]).dependsOn).toContain(id)
        }
        return
      }
      const waveOf = (id) => waves.findIndex((wave) => wave.some((task) => task.id === id))
      expect(waves.flat()).toHaveLength(tasks.length)
      for (const { id, dependsOn } of tasks) {
        expect(waveOf(id)).toBe(Math.max(-1, ...dependsOn.map(waveOf)) + 1)
      }
    })
    fc.assert(property, { seed: 1, numRuns: 500 })
  })

  it('takes a chain of 10,000', () => {
    const chain = Array.from({ length: 10_000 }, (_, n) => ({
      id: `t${n}`,
      dependsOn: n > 0 ? [`t${n - 1}`] : [],
    }))
    expect(orderTasks(chain)).toHaveLength(10_000)
  })
})
