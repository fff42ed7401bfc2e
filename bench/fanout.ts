import { describeUsage, medianOf, RUNS, target } from './figures.ts'
import { bareServer, oxfleet, sandcastle } from './harnesses/contenders.ts'

const TASKS = 15

export async function fanout() {
  console.log(`fanout: ${TASKS} OpenCode tasks, four turns of 1 s, from dispatch to last branch`)
  const [ours, theirs, floor] = [[], [], []]
  for (let run = 0; run < RUNS; run++) {
    ours.push(await oxfleet(TASKS))
    theirs.push(await sandcastle(TASKS))
    floor.push(await bareServer(TASKS))
  }
  console.log(`  Oxfleet: ${describeUsage(ours)}`)
  console.log(`  Sandcastle: ${describeUsage(theirs)}`)
  console.log(`  a bare pooled server: ${describeUsage(floor)}`)
  const speed = medianOf(theirs, 'seconds') / medianOf(ours, 'seconds')
  target(`4 times as fast as Sandcastle (${speed.toFixed(2)})`, speed >= 4)
  for (const [name, key] of Object.entries({ PSS: 'pss', RSS: 'mib' })) {
    const share = medianOf(ours, key) / medianOf(theirs, key)
    target(`a quarter of its ${name} (${share.toFixed(2)})`, share <= 0.25)
  }
}
