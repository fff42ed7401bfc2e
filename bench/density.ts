import { describeUsage, medianOf, RUNS, spreadOf, target } from './figures.ts'
import { bareServer, oxfleet } from './harnesses/contenders.ts'

export async function density() {
  console.log('density: 100 OpenCode harnesses at once, and then 200')
  const [hundred, floor, double] = [[], [], []]
  for (let run = 0; run < RUNS; run++) {
    hundred.push(await oxfleet(100))
    floor.push(await bareServer(100))
    double.push(await oxfleet(200))
  }
  for (const [name, runs] of Object.entries({ 100: hundred, 200: double }))
    console.log(
      `  Oxfleet, ${name}: ${describeUsage(runs)}; ${spreadOf(runs, 'atOnce', 'running at once', 0)}`,
    )
  console.log(`  a bare pooled server, 100: ${describeUsage(floor)}`)
  const [overFloor, growth] = [
    medianOf(hundred, 'seconds') / medianOf(floor, 'seconds'),
    medianOf(double, 'seconds') / medianOf(hundred, 'seconds'),
  ]
  target(`within 1.5 times the bare server's time (${overFloor.toFixed(2)})`, overFloor <= 1.5)
  target('all at once', medianOf(hundred, 'atOnce') === 100 && medianOf(double, 'atOnce') === 200)
  target('under 3 GiB at 100', medianOf(hundred, 'mib') < 3072)
  target(`200 take at most 2.2 times as long (${growth.toFixed(2)})`, growth <= 2.2)
}
