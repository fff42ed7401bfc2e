import assert from 'node:assert/strict'
import { sh } from '../test/support/api.ts'
import { startFleet } from '../test/support/project.ts'
import { until } from '../test/support/until.ts'
import { seconds, spread, target } from './figures.ts'

const TASKS = 1000
const RUNS = 5

/** The first run is the server's first dispatch, with nothing warmed up. */
export async function receipt() {
  console.log(`receipt: from the POST of ${TASKS} tasks, a quarter of them dependent, to its 202`)
  const { api, close } = await startFleet()
  const tasks = Array.from({ length: TASKS }, (_, n) =>
    sh(`t${n}`, `# ${'words '.repeat(80)}\nsleep 600`, { dependsOn: n % 4 === 3 ? [`t${n - 1}`] : [] }),
  )
  const taken = []
  try {
    for (let run = 0; run < RUNS; run++) {
      let dispatch
      taken.push(
        await seconds(async () => {
          dispatch = await api.dispatch({ tasks })
        }),
      )
      assert.equal((await api.children(dispatch.id)).length, TASKS)
      await api.post(`/chat/dispatches/${dispatch.id}/cancel`)
      await until(
        async () => (await api.get(`/chat/conversations/${dispatch.conversationId}`)).messages.length === 2,
      )
    }
  } finally {
    await close()
  }
  console.log(`  ${spread(taken)}`)
  target('every run under 0.5 s', Math.max(...taken) < 0.5)
}
