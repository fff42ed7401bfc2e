import { describeUsage, medianOf, RUNS, spreadOf, target } from './figures.ts'
import { bareServer, oxfleet } from './harnesses/contenders.ts'
import { together } from './harnesses/workload.ts'

export async function density() {
  console.log('density: 100 OpenCode harnesses at once, and then 500')
  const [hundred, floor] = [[], []]
  for (let run = 0; run < RUNS; run++) {
    hundred.push(await oxfleet(100))
    floor.push(await bareServer(100))
  }
  const describe = (runs) => `${describeUsage(runs)}; ${spreadOf(runs, 'atOnce', 'running at once', 0)}`
  console.log(`  Oxfleet, 100: ${describe(hundred)}`)
  console.log(`  a bare pooled server, 100: ${describeUsage(floor)}`)
  const overFloor = medianOf(hundred, 'seconds') / medianOf(floor, 'seconds')
  target(`within 1.2 times the bare server's time (${overFloor.toFixed(2)})`, overFloor <= 1.2)
  target('all 100 at once', medianOf(hundred, 'atOnce') === 100)

  const many = await oxfleet(500, together(500))
  console.log(`  Oxfleet, 500: ${describe([many])}`)
  const growth = many.seconds / medianOf(hundred, 'seconds')
  target('all 500 at once', many.atOnce === 500)
  target('under 6 GiB of PSS', many.pss < 6144)
  target(`at most 5.5 times as long as 100 (${growth.toFixed(2)})`, growth <= 5.5)
}
