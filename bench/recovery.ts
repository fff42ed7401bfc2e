import assert from 'node:assert/strict'
import { startCluster } from '../test/support/cluster.ts'
import { bash } from '../test/support/provider.ts'
import { never, until } from '../test/support/until.ts'
import { seconds, spread, target } from './figures.ts'

const TASKS = 15
const RUNS = 3

/** Every recovery setting is at its default. */
export async function recovery() {
  console.log(`recovery: ${TASKS} OpenCode children, each in its second model call, on two hosts`)
  const cluster = await startCluster({ hosts: 2, config: { budgets: { chatConcurrency: TASKS } } })
  const { api, provider } = cluster
  provider.script = ({ turn }) => (turn === 1 ? bash('echo work > file') : never)
  const [revived, cancelled] = [[], []]
  try {
    for (let run = 0; run < RUNS; run++) {
      provider.requests.length = 0
      const secondTurns = () => provider.requests.filter(({ turn }) => turn === 2).length
      const { id } = await api.dispatch({
        tasks: Array.from({ length: TASKS }, (_, n) => ({ prompt: `Task ${n}` })),
      })
      const [first] = await api.childrenWhen(id, (children) => children.every(({ checkpoint }) => checkpoint))
      await until(() => secondTurns() === TASKS)
      const [host, leases] = [await cluster.hostOf(first.id), await api.leases()]
      const victims = leases.filter(
        ({ hostId }) => hostId === leases.find(({ childId }) => childId === first.id).hostId,
      )

      revived.push(
        await seconds(async () => {
          await host.stop('SIGKILL')
          await until(() => secondTurns() === TASKS + victims.length)
        }),
      )
      cancelled.push(
        await seconds(async () => {
          await api.post(`/chat/dispatches/${id}/cancel`)
          await api.finished(id)
        }),
      )
      assert.equal(provider.requests.filter(({ turn }) => turn === 1).length, TASKS)
      assert.equal((await api.receipt(id)).counts.cancelled, TASKS)
      await host.start()
    }
  } finally {
    await cluster.close()
  }
  console.log(`  From kill -9 of a host until its children all ask the model again: ${spread(revived)}`)
  target('every run within 30 s', Math.max(...revived) <= 30)
  console.log(`  From a cancel until the dispatch is cancelled: ${spread(cancelled)}`)
  target('every run under 5 s', Math.max(...cancelled) < 5)
}
