import { sh } from '../test/support/api.ts'
import { startFleet } from '../test/support/project.ts'
import { spread, target } from './figures.ts'

const [WAITING, CHAIN] = [9980, 10]

/** In front are children that wait for the one slot of the only host that can take them. */
export async function line() {
  console.log(`line: a chain of ${CHAIN} children, behind ${WAITING} that wait for another host`)
  const pools = [
    { name: 'anywhere', kind: 'local', slots: 4 },
    { name: 'gpu', kind: 'local', slots: 1, capabilities: ['gpu'] },
  ]
  const fleet = await startFleet({ config: { pools } })
  const { api } = fleet
  try {
    const ahead = Array.from({ length: WAITING }, (_, n) =>
      sh(`gpu-${n}`, 'sleep 600', { capabilities: ['gpu'], priority: 1 }),
    )
    const chain = Array.from({ length: CHAIN + 1 }, (_, n) =>
      sh(`link-${n}`, `${n === 0 ? 'sleep 5;' : ''} touch ${n}`, {
        dependsOn: n > 0 ? [`link-${n - 1}`] : [],
      }),
    )
    const { id } = await api.dispatch({ tasks: [...ahead, ...chain] })
    let completed = 0
    const events = await api.events(`/chat/dispatches/${id}/events?output=false`, {
      stop: ({ type, data }) => type === 'child.changed' && data.state === 'completed' && ++completed > CHAIN,
    })
    const times = (state) =>
      events.flatMap(({ type, data, at }) =>
        type === 'child.changed' && data.state === state ? Date.parse(at) : [],
      )
    const waits = times('running')
      .slice(-CHAIN)
      .map((at, n) => (at - times('completed')[n]) / 1000)
    console.log(`  from the end of one until the next runs: ${spread(waits)}`)
    target('each within 1 s', Math.max(...waits) <= 1)
  } finally {
    await fleet.close()
  }
}
